# config → problems → BOA and XBART runs → Parquet → figures, tables and scorecard → report

import glob

for users_config in glob.glob("config/config.y*ml"):

    configfile: users_config


include: "workflow/rules/common.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/reference.smk"


rule all:
    default_target: True
    input:
        f"{REPORT}/index.html",
        f"{REPORT}/scorecard.csv",
