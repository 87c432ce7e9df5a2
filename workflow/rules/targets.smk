from boxbart.report.catalog import SECTIONS

# One target for each part of the report: boa, xbart, their extensions and the benchmarks.
for target in dict.fromkeys(section.target for section in SECTIONS):

    rule:
        name:
            target
        input:
            f"{REPORT}/{target}.html",
