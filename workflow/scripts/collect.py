from boxbart.study.jobs import collect
from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    collect(snakemake.params.experiment, snakemake.params.units, snakemake.input, snakemake.output)
