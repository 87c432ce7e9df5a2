# Needs the `cluster-generic` extra. The three commands are Slurm's: put your queue's in their place.
# See docs/clusters.md.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p logs/queue &&
  sbatch --parsable --job-name={rule} --output=logs/queue/%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
jobs: 200
retries: 2 # Each doubles the memory and the time, and keeps the runs that had finished.
keep-going: true
latency-wait: 60
local-cores: 1
max-threads: 8 # A benchmark asks for every core there is.
