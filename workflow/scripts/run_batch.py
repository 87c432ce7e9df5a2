from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.study.jobs import run_batch

    run_batch(snakemake.params.batch, snakemake.input.problems, dict(snakemake.output), snakemake.config)
