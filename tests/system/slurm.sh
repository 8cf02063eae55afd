#!/bin/bash
# slurm.sh LULL: runs lull-slurm on a real one-node Slurm. The daemons have their own
# configuration and state, and namespaces with no network but loopback; they end with this script.
here=$(dirname "$(realpath "$0")")
PATH=$PATH:/usr/sbin:/sbin

if [[ ${1-} != --inside ]]; then
	for program in munged slurmctld slurmd sbatch ip; do
		command -v "$program" >/dev/null ||
			{ echo "This needs Debian's slurm-wlm, munge and iproute2." && exit 2; }
	done
	((EUID == 0)) || { echo "This needs root, as slurmd does." && exit 2; }
	exec unshare --net --uts --pid --mount-proc --kill-child "$0" --inside "$(realpath "$1")"
fi
# shellcheck source=tests/system/common.sh
. "$here/common.sh"
export LULL=$2 SLURM_CONF=$work/slurm.conf
submit=$here/../../config/integration/lull-slurm.sh

start_slurm() {
	echo localhost >/proc/sys/kernel/hostname
	ip link set lo up
	ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo thinks IPv4 is off
	chmod 755 "$work"
	mkdir "$work"/{state,spool}
	cat >"$SLURM_CONF" <<-END
		ClusterName=lull
		SlurmctldHost=localhost
		SlurmUser=root
		AuthInfo=socket=$work/munge.socket
		StateSaveLocation=$work/state
		SlurmdSpoolDir=$work/spool
		SlurmctldPidFile=$work/slurmctld.pid
		SlurmdPidFile=$work/slurmd.pid
		ProctrackType=proctrack/linuxproc
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		SlurmdParameters=config_overrides
		NodeName=localhost CPUs=2
		PartitionName=all Nodes=localhost Default=YES
	END
	mungekey --create --keyfile "$work/munge.key"
	munged --key-file "$work/munge.key" --socket "$work/munge.socket" \
		--pid-file "$work/munged.pid" --log-file "$work/munged.log" \
		--seed-file "$work/munged.seed"
	slurmctld -D >"$work/slurmctld.log" 2>&1 &
	slurmd -D >"$work/slurmd.log" 2>&1 &
	for _ in {1..60}; do
		[[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]] && return
		sleep 0.5
	done
	tail "$work"/*.log
	echo "FAILED: Slurm did not start"
	exit 1
}

start_slurm
cd "$work"
"$LULL" init "a suite" >/dev/null
for number in 1 2 3 4 5; do
	echo "RUN: true" >"a suite/$number.test"
done

expect 0 "three shards and their merge pass" "$submit" -n 3 -d first -- "a suite"
expect 0 "the JUnit report has every test" grep -c '<testcase ' first/results.xml
said "once each" '^7$'

expect 0 "a site that exports nothing" env SBATCH_EXPORT=NONE "$submit" -n 1 -- "a suite"
expect 0 "shards that get nothing" "$submit" -n 1 -s --export=NONE -- "a suite"

echo "RUN: false" >"a suite/5.test"
expect 1 "a failure fails shards balanced by the last times" \
	"$submit" -n 2 -d second -t first/results.json -- "a suite"
said "the merge names it" '^FAIL: starter :: 5.test'

expect 2 "a lost shard is refused" "$submit" -n 2 -d third -s --array=1 -- "a suite"
said "the merge names it" 'shard-2.json'

expect 2 "a mistyped flag is refused before anything is queued" "$submit" -- --nonsense "a suite"
expect 0 "no job is left" test -z "$(squeue --noheader --states=pending)"
