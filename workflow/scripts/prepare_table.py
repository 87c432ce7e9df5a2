from boxbart.study.logs import logged
from boxbart.study.xbart.data.user import prepare

with logged(snakemake.log[0]):
    entry = snakemake.params.table
    prepare(entry.name, entry.table, snakemake.wildcards.content, snakemake.output[0])
