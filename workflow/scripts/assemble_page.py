from boxbart.study.changes import save_changes
from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    from boxbart.report.page import assemble

    save_changes(snakemake.config)
    assemble(snakemake.params.outline, snakemake.output[0])
