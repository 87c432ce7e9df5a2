from boxbart.study.units import UNIT_FILE

PROBLEMS_FILE = f"data/problems/{SCALE}/{{design}}.parquet"
BATCH_FILE = f"data/work/{SCALE}/batches/{{batch}}.parquet"


def batch_of(wildcards):
    return PLAN.batches[wildcards.batch] if "batch" in wildcards.keys() else PLAN.alone(wildcards.unit)


rule generate_problems:
    output:
        PROBLEMS_FILE,
    log:
        f"logs/{SCALE}/problems/{{design}}.log",
    params:
        problems=lambda wildcards: PLAN.problems(wildcards.design),
        problem_keys=lambda wildcards: [problem.key for problem in PLAN.problems(wildcards.design)],
    script:
        "../scripts/generate_problems.py"


# A batch's name covers its settings, problems and code, so the age of its inputs says nothing.
rule run_batch:
    input:
        problems=ancient(lambda wildcards: PROBLEMS_FILE.format(design=batch_of(wildcards).design)),
        data=ancient(lambda wildcards: batch_of(wildcards).input_files),
    output:
        BATCH_FILE,
    log:
        f"logs/{SCALE}/batches/{{batch}}.log",
    threads: lambda wildcards: batch_of(wildcards).threads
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
        lambda wildcards: expand(BATCH_FILE, batch=PLAN.batches_of(wildcards.design)),
    output:
        LAYOUT.results_file,
        f"{REPORT}/data/{{design}}.parquet",
    log:
        f"logs/{SCALE}/collect/{{design}}.log",
    params:
        experiment=lambda wildcards: PLAN.config.designs[wildcards.design].experiment,
        units=lambda wildcards: [unit.key for unit in PLAN.units[wildcards.design]],
    script:
        "../scripts/collect.py"
