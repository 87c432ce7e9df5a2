from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.study.jobs import collect

    collect(snakemake.params.experiment, snakemake.params.units, snakemake.input.batches, snakemake.output)
