from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.study.collection import collect_problems, collect_rows

    request, given, made = snakemake.params.request, snakemake.input, snakemake.output
    collect_rows(request, given.rows, given.carried, [made.rows, made.linked])
    collect_problems(request.units, given.problems, made.problems)
