# Needs the `slurm` extra. Each job declares its own threads, memory and time. See docs/clusters.md.
executor: slurm
jobs: 200
retries: 2 # Each doubles the memory and the time, and keeps the runs that had finished.
keep-going: true
latency-wait: 60
local-cores: 1
max-threads: 8 # A benchmark asks for every core there is.
slurm-logdir: logs/slurm
