# Starts a one-node Slurm in the current folder, as background jobs of the shell that sources this.
# It listens on loopback only, runs as the current user, and touches none of the system's own Slurm files.
slurm=$PWD/slurm
mkdir -p "$slurm"/{state,spool}
chmod 755 . "$slurm"
export SLURM_CONF=$slurm/slurm.conf PATH=$PATH:/usr/sbin
cat >"$SLURM_CONF" <<CONF
ClusterName=candela
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$slurm/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$slurm/state
SlurmdSpoolDir=$slurm/spool
SlurmctldPidFile=$slurm/controller.pid
SlurmdPidFile=$slurm/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=requeue_delay=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
CONF
mungekey --create --keyfile="$slurm/munge.key"
munged --foreground --force --key-file="$slurm/munge.key" --socket="$slurm/munge.socket" \
    --pid-file="$slurm/munge.pid" --seed-file="$slurm/munge.seed" 2>"$slurm/munge.log" &
wait_until test -S "$slurm/munge.socket"
slurmctld -D >"$slurm/controller.log" 2>&1 &
slurmd -D -N localhost >"$slurm/node.log" 2>&1 &
wait_until sh -c 'sinfo --noheader --format=%t | grep -x idle'
