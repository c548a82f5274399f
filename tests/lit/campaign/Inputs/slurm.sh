# slurm.sh OPTION... starts a Slurm of one node, and runs a night there as four shards in the folder
# "my cluster". One of them is requeued.
#
# It has a network of its own, with only a loopback, and its daemons end with its process namespace.
set -eu
if [[ $$ != 1 ]]; then
  exec unshare --net --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi
ip link set lo up
# With no address but 127.0.0.1, the C library resolves no name for Slurm.
ip address add 127.0.0.2/8 dev lo

# The path of a socket must be short.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
node=$(hostname -s)
export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<TEXT
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge,cred_expire=5
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=$node NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
TEXT

# Its limit only keeps a broken run from hanging.
await() {
  for ((tries = 0; tries < 6000; ++tries)); do
    if eval "$1" >/dev/null 2>&1; then return; fi
    sleep 0.1
  done
  echo "gave up on: $1"
  exit 1
}

(umask 077 && head -c 64 /dev/urandom >"$home/key")
munged --foreground --force --socket "$home/munge" --key-file "$home/key" \
  --pid-file "$home/munged.pid" --seed-file "$home/seed" 2>munged.log &
await "[[ -S $home/munge ]]"
slurmctld -D 2>slurmctld.log &
slurmd -D -N "$node" 2>slurmd.log &
await "sinfo --noheader --format %T | grep -x idle"

tilefuzz fuzz --slurm 4 --jobs 1 --out "my cluster" "$@" | tee submitted
job=$(sed -n 's/^submitted job \([0-9]*\).*/\1/p' submitted)
await "grep starting 'my cluster/shards/1.log'"
scontrol requeue "${job}_1"
# Slurm holds it until its old credential has expired. Started sooner, it may be refused.
await "grep resuming 'my cluster/shards/1.log'"
await '[[ -z $(squeue --noheader) ]]'
grep -h night "my cluster/shards/1.log"
echo "states: $(squeue --noheader --array --states all --format %T | sort | uniq -c)"

for round in 1 2; do
  sh -c "$(sed -n 's/^When it has ended: //p' submitted)" || echo "merge $round: status $?"
done

echo "== waiting"
tilefuzz fuzz --slurm 2 --count 2 --seed 2 --executor sim --out waited --wait
tilefuzz fuzz --slurm 2 --count 2 --out refused --sbatch=--partition=none || echo "status $?"
