#!/bin/sh
# Start a one-node Slurm whose files are in the folder $1.
# Only for private mount, network, host name and process namespaces: it ends with them, and sees no real cluster.
set -eu
test "$PPID" = 1
mkdir -p "$1/etc" "$1/state" "$1/spool"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Without a second address, name resolution fails.

mount -t tmpfs -o mode=755 tmpfs /run
mungekey --keyfile=/run/munge.key
munged --force --key-file=/run/munge.key --socket=/run/munge.socket \
    --pid-file=/run/munged.pid --log-file=/run/munged.log --seed-file=/run/munged.seed

cat > "$1/etc/slurm.conf" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=/run/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldLogFile=$1/slurmctld.log
SlurmdLogFile=$1/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
END
# The job-step plugin drops SLURM_CONF, so the file must be at its default place.
mount --bind "$1/etc" /etc/slurm
slurmctld
slurmd
timeout 60 sh -c 'until sinfo --noheader --format=%T | grep -qx idle; do sleep 0.2; done'
