from boxbart.study.logs import logged
from boxbart.study.xbart.data.uci import prepare

with logged(snakemake.log[0]):
    prepare(snakemake.wildcards.name, snakemake.input.files, snakemake.output[0])
