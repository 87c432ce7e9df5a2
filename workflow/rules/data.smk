# Downloads and the reading of tables.

from boxbart._sources import source_digest
from boxbart.study.xbart.data import prepared, uci_sets


# Compute nodes are often offline.
rule download_uci:
    output:
        uci_sets.DOWNLOAD_FILE,
    log:
        "logs/data/download-{name}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=30, megabytes=600),
    script:
        "../scripts/download_uci.py"


rule prepare_uci:
    input:
        files=uci_files,
        records=RECORDS,
    output:
        prepared.UCI_FILE,
    log:
        "logs/data/{name}-{content}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=30, megabytes=600),
    params:
        code=lambda wildcards: source_digest("boxbart.study.xbart.data.uci"),
    script:
        "../scripts/prepare_uci.py"


# The file is named after its values, so it is never out of date.
rule prepare_table:
    output:
        prepared.USER_FILE,
    log:
        "logs/data/table-{content}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=30, megabytes=600),
    params:
        table=user_table,
    script:
        "../scripts/prepare_table.py"
