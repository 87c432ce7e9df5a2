from boxbart.study.logs import logged
from boxbart.study.xbart.data.uci import download

with logged(snakemake.log[0]):
    download(snakemake.wildcards.name, snakemake.output[0])
