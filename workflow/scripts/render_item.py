from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.report.render import render

    params = snakemake.params
    render(params.function, params.results, params.scale, params.scale_note, dict(snakemake.output))
