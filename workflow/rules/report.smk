from boxbart.report.catalog import ITEMS, SECTIONS
from boxbart.report.layout import INDEX
from boxbart.report.outline import outline, page_code
from boxbart.report.rule_graph import RULE_GRAPH_FILE
from boxbart.study.changes import same_config


rule draw_figure:
    input:
        results=lambda wildcards: expand(LAYOUT.results_file, design=ITEMS[wildcards.item].needs),
        published=lambda wildcards: unprefixed(LAYOUT.results(wildcards.item).published_files),
        table_notes=lambda wildcards: unprefixed(LAYOUT.results(wildcards.item).table_notes.values()),
        style=lambda wildcards: style_file(wildcards.item),
        records=RECORDS,
    output:
        pdf=f"{REPORT}/figures/{{item}}.pdf",
        png=report(f"{REPORT}/figures/{{item}}.png", category="Figures"),
        svg=f"{REPORT}/figures/{{item}}.svg",
        entry=LAYOUT.entry_file,
    log:
        f"logs/{SCALE}/items/{{item}}.log",
    wildcard_constraints:
        item=any_of(name for name, item in ITEMS.items() if item.kind == "figure"),
    threads: 1
    resources:
        **needs(seconds=15, megabytes=500, per_input_megabyte=EXPANSION),
    params:
        function=lambda wildcards: ITEMS[wildcards.item].function,
        results=lambda wildcards: LAYOUT.results(wildcards.item),
        scale=SCALE,
        scale_note=lambda wildcards: LAYOUT.scale_note(wildcards.item),
        code=lambda wildcards: LAYOUT.code(wildcards.item),
    script:
        "../scripts/render_item.py"


use rule draw_figure as write_table with:
    output:
        csv=report(f"{REPORT}/tables/{{item}}.csv", category="Tables"),
        tex=f"{REPORT}/tables/{{item}}.tex",
        entry=LAYOUT.entry_file,
    wildcard_constraints:
        item=any_of(name for name, item in ITEMS.items() if item.kind != "figure"),


rule join_scorecards:
    input:
        [LAYOUT.files(item)[0] for item in LAYOUT.items(INDEX) if item.kind == "scores"],
    output:
        report(f"{REPORT}/scorecard.csv", category="Scorecard"),
    log:
        f"logs/{SCALE}/scorecard.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=5, megabytes=400),
    script:
        "../scripts/join_scorecards.py"


rule rule_graph:
    input:
        snakefile=local(str(ROOT / "Snakefile")),
        rules=unprefixed(sorted(ROOT.glob("workflow/rules/*.smk"))),
    output:
        f"{REPORT}/{RULE_GRAPH_FILE}",
    log:
        f"logs/{SCALE}/rule_graph.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=5, megabytes=500),
    script:
        "../scripts/write_rule_graph.py"


rule assemble_page:
    input:
        files=lambda wildcards: [file for item in LAYOUT.items(wildcards.page) for file in LAYOUT.files(item)],
        entries=lambda wildcards: [
            LAYOUT.entry_file.format(item=i.name) for i in LAYOUT.items(wildcards.page)
        ],
        data=lambda wildcards: expand(
            f"{REPORT}/data/{{design}}.parquet", design=LAYOUT.designs(wildcards.page)
        ),
        rule_graph=rules.rule_graph.output,
        records=RECORDS,
    output:
        f"{REPORT}/{{page}}.html",
    log:
        f"logs/{SCALE}/pages/{{page}}.log",
    wildcard_constraints:
        page=any_of([INDEX, *(section.target for section in SECTIONS)]),
    threads: 1
    resources:
        **needs(seconds=10, megabytes=400, per_input_megabyte=EXPANSION),
    params:
        outline=lambda wildcards: outline(LAYOUT, wildcards.page, same_config(config, SCALE)),
        code=page_code(),
    script:
        "../scripts/assemble_page.py"
