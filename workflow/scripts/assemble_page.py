from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.report.page import assemble

    assemble(snakemake.params.outline, snakemake.output[0])
