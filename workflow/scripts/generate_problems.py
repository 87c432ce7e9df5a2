from boxbart.study.jobs import generate_problems
from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    generate_problems(snakemake.params.problems, snakemake.output[0])
