# Downloads and the reading of tables.

from boxbart.study.freshness.fingerprint import fingerprint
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
        undated("download_uci.py")


rule prepare_uci:
    input:
        files=uci_files,
    output:
        local(prepared.UCI_FILE),
    log:
        "logs/data/{name}-{content}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=30, megabytes=600),
    params:
        code=lambda wildcards: fingerprint("boxbart.study.xbart.data.uci:prepare").digest,
    script:
        undated("prepare_uci.py")


# The file is named after its values, so it is never out of date.
rule prepare_table:
    output:
        local(prepared.USER_FILE),
    log:
        "logs/data/table-{content}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=30, megabytes=table_megabytes),
    params:
        table=user_table,
    script:
        undated("prepare_table.py")
