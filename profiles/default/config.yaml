# Snakemake reads this beside any --profile, and it wins: keep resources out of it.
scheduler: greedy
rerun-incomplete: true
