# Snakemake reads this beside any --profile, and it wins: keep resources out of it.
scheduler: greedy
# After kill -9 the same command carries on. The workflow holds a lock of its own, which ends with its process.
rerun-incomplete: true
nolock: true
