#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the machine that emulate.sh starts.
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
chmod 1777 /tmp
echo 'user:x:1000:1000::/tmp:/bin/sh' >/etc/passwd
cd /lull || exit

surprises=0

# Usage: expect PATTERN ARGUMENTS. Runs lull unprivileged; every result must match the pattern.
expect() {
	su user -c "build/lull -a --max-wait=0 --output-dir /tmp/output $2" >/tmp/log 2>&1
	cat /tmp/log
	grep -E '^[A-Z]+: .* :: ' /tmp/log >/tmp/results && ! grep -qvE "^$1" /tmp/results && return
	echo "guest: expected $1 of $2"
	surprises=$((surprises + 1))
}

mentions() {
	grep -q "$1" /tmp/log && return
	echo "guest: expected a mention of $1"
	surprises=$((surprises + 1))
}

echo 3 >/proc/sys/kernel/perf_event_paranoid
expect UNSUPPORTED suites/counters/instructions.c
mentions 'perf_event_paranoid is 3'

echo 2 >/proc/sys/kernel/perf_event_paranoid
su user -c build/test_counters || surprises=$((surprises + 1))
expect PASS 'suites/counters suites/latency/aarch64/add.test'
mentions "from the CPU's cycle counter"
expect FAIL 'tests/twins/counters tests/twins/latency/add_aarch64.test'

# Usage: counting COMMAND EVENT... Prints a test that counts the events.
counting() {
	printf 'MEASURE: %s\nREPEAT: 5\n' "$1"
	shift
	printf 'EXPECT: %s > 0\n' "$@"
}

# The PMU has seven counters: a group cannot have eight, and two groups of four take turns.
counting true instructions instructions:u r08 r008 r0008 r11 r011 r0011 >/tmp/oversized.test
expect UNSUPPORTED /tmp/oversized.test
mentions 'does not fit into one group'

counting 'dd if=/dev/zero of=/dev/null count=20000' instructions r08 r008 r0008 >/tmp/inner.test
counting "sh -c '/lull/build/lull -a --max-wait=0 /tmp/inner.test >/tmp/inner.log'" \
	instructions r08 r008 r0008 >/tmp/outer.test
expect INCONCLUSIVE /tmp/outer.test
mentions multiplexed

[ $surprises = 0 ] && echo 'guest: all as expected'
poweroff -f
