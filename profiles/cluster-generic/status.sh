#!/bin/sh
# Print running, success or failed for the job $1. Without this, a job that the queue kills is awaited forever.
job=${1%%;*}
answer=$(squeue --noheader --states=all --format=%T --jobs="$job" 2>&1)
case $answer in
    # The controller forgets a job some minutes after it ends; the accounts, where there are any, do not.
    "" | *"Invalid job id"*) answer=$(sacct --noheader --allocations --parsable2 --format=State --jobs="$job") ;;
esac
case $answer in
    COMPLETED) echo success ;;
    "" | BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT) echo failed ;;
    *) echo running ;; # Also when the controller does not answer.
esac
