from pathlib import Path

from boxbart.report.reference import publish
from boxbart.study.logs import logged

with logged(snakemake.log[0]):
    publish(snakemake.params.outline, snakemake.input, snakemake.params.published, Path("reports/reference"))
