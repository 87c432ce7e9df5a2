from boxbart.report.layout import INDEX
from boxbart.report.outline import outline


# The committed snapshot is no rule's output: a fresh clone would take it for finished work.
rule reference:
    input:
        expand(f"{REPORT}/data/{{design}}.parquet", design=LAYOUT.designs(INDEX)),
        rules.rule_graph.output,
    log:
        f"logs/{SCALE}/reference.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=60, megabytes=1000),
    params:
        outline=lambda wildcards: outline(LAYOUT, INDEX, "--configfile config/reference.yaml"),
        published=LAYOUT.published_folder,
    script:
        "../scripts/publish_reference.py"
