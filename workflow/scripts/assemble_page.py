from boxbart.report.page import assemble
from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    assemble(snakemake.params.outline, snakemake.output[0])
