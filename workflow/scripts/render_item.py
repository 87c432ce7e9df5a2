from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.report.render import render

    params, outputs = snakemake.params, dict(snakemake.output)
    render(params.function, params.results, params.scale, params.scale_note, outputs, *snakemake.input.style)
