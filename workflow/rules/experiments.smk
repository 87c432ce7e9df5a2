# A batch is named after its units, their code and their libraries, so a change to any of these makes a new job.

from boxbart.study.batches import FOLDER, PROBLEMS, ROWS, STAMPS, WAITING_FILE


rule generate_problems:
    input:
        lambda wildcards: unprefixed(batch_of(wildcards).user_files),
    output:
        f"{FOLDER}/{{batch}}/{PROBLEMS}",
    log:
        f"logs/{SCALE}/problems/{{batch}}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=lambda wildcards: 5 + 0.05 * len(batch_of(wildcards).units), megabytes=400),
    params:
        batch=batch_of,
    script:
        undated("generate_problems.py")


rule boa_runs:
    input:
        problems=lambda wildcards: batch_files([batch_of(wildcards).name], PROBLEMS)[0],
        data=lambda wildcards: unprefixed(batch_of(wildcards).prepared_files),
        users=lambda wildcards: unprefixed(batch_of(wildcards).user_files),
    output:
        rows=f"{FOLDER}/{{batch}}/{ROWS}",
        stamps=f"{FOLDER}/{{batch}}/{STAMPS}",
    log:
        f"logs/{SCALE}/batches/{{batch}}.log",
    wildcard_constraints:
        batch=r"boa/[^/]+",
    threads: lambda wildcards: batch_of(wildcards).threads
    resources:
        **needs(
            seconds=lambda wildcards: batch_of(wildcards).seconds,
            megabytes=lambda wildcards: batch_of(wildcards).megabytes,
            threads=lambda wildcards: batch_of(wildcards).threads,
        ),
    params:
        batch=batch_of,
    script:
        undated("run_batch.py")


use rule boa_runs as xbart_runs with:
    wildcard_constraints:
        batch=r"xbart/[^/]+",


use rule boa_runs as benchmark_runs with:
    wildcard_constraints:
        batch=r"benchmark/[^/]+",


use rule boa_runs as run_alone with:
    output:
        local(WAITING_FILE),
    log:
        f"logs/{SCALE}/units/{{unit}}.log",


rule store_parquet:
    input:
        rows=lambda wildcards: batch_files(BATCHES.of_design(wildcards.design), ROWS),
        problems=lambda wildcards: batch_files(BATCHES.of_design(wildcards.design), PROBLEMS),
        carried=lambda wildcards: unprefixed(BATCHES.carried_files(wildcards.design)),
        records=RECORDS,
    output:
        rows=LAYOUT.results_file,
        linked=f"{REPORT}/data/{{design}}.parquet",
        problems=f"data/problems/{SCALE}/{{design}}.parquet",
    log:
        f"logs/{SCALE}/results/{{design}}.log",
    localrule: True
    threads: 1
    resources:
        **needs(seconds=5, megabytes=400, per_input_megabyte=EXPANSION),
    params:
        request=lambda wildcards: PLAN.request(wildcards.design),
        units=lambda wildcards: PLAN.request(wildcards.design).digest,
    script:
        "../scripts/store_parquet.py"
