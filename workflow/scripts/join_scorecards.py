from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.report.render import join_scorecards

    join_scorecards(snakemake.input, snakemake.output[0])
