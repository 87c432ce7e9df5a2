from boxbart.study.plan import Fingerprinted
from boxbart.study.units import UNIT_FILE

PROBLEMS_FILE = f"data/problems/{SCALE}/{{design}}.parquet"
BATCH_FILE = f"data/work/{SCALE}/batches/{{batch}}.parquet"


rule generate_problems:
    input:
        RECORDS,
    output:
        PROBLEMS_FILE,
    log:
        f"logs/{SCALE}/problems/{{design}}.log",
    threads: 1
    resources:
        **needs(seconds=lambda wildcards: 5 + 0.05 * len(PLAN.problems(wildcards.design)), megabytes=400),
    params:
        problems=lambda wildcards: Fingerprinted(PLAN.problems(wildcards.design)),
    script:
        "../scripts/generate_problems.py"


# A batch whose runs are stored only gathers them. Its inputs must not be ancient(): while such an input is due
# to be made again, Snakemake overlooks every change downstream of it.
rule run_batch:
    input:
        problems=lambda wildcards: PROBLEMS_FILE.format(design=batch_of(wildcards).design),
        data=lambda wildcards: batch_of(wildcards).input_files,
    output:
        BATCH_FILE,
    log:
        f"logs/{SCALE}/batches/{{batch}}.log",
    threads: lambda wildcards: batch_of(wildcards).threads
    resources:
        **needs(
            seconds=lambda wildcards: batch_of(wildcards).seconds,
            megabytes=lambda wildcards: batch_of(wildcards).megabytes,
        ),
    params:
        batch=batch_of,
    script:
        "../scripts/run_batch.py"


use rule run_batch as run_alone with:
    output:
        UNIT_FILE,
    log:
        f"logs/{SCALE}/units/{{unit}}.log",


rule collect:
    input:
        batches=lambda wildcards: expand(BATCH_FILE, batch=PLAN.batches_of(wildcards.design)),
        records=RECORDS,
    output:
        LAYOUT.results_file,
        f"{REPORT}/data/{{design}}.parquet",
    log:
        f"logs/{SCALE}/collect/{{design}}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=5, megabytes=400, per_input_megabyte=EXPANSION),
    params:
        experiment=lambda wildcards: PLAN.config.designs[wildcards.design].experiment,
        units=lambda wildcards: Fingerprinted(unit.key for unit in PLAN.units[wildcards.design]),
    script:
        "../scripts/collect.py"
