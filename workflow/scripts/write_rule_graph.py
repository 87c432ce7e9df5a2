from boxbart.report.rule_graph import write_rule_graph
from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    write_rule_graph(snakemake.input.snakefile, snakemake.output[0])
