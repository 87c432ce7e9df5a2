from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.study.jobs import generate_problems

    generate_problems(snakemake.params.batch, snakemake.output[0])
