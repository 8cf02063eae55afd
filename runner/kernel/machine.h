/* What the kernel tells about the CPUs' load. Each signal may be absent. */
#ifndef KERNEL_MACHINE_H
#define KERNEL_MACHINE_H

#include "base/error.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* What comes before "/sys": nothing, unless HWLOC_FSROOT names a copy of another machine's. */
const char *machine_root(void);

/* Whether the kernel shows each thread's wait for a CPU. An error gives the cause and the remedy.
 */
int machine_check_schedstat(struct error *err);

/* One CPU's totals since boot. They advance in steps of 10 ms. On a tickless kernel idle time is
 * exact before rounding, while busy time is sampled at ticks. */
struct cpu_times {
	int64_t busy_ns, idle_ns, steal_ns;
};

/* The CPU time so far of this process and of the children that it has reaped. */
int64_t machine_own_cpu_ns(void);

/* The tasks that are running or waiting to run at this instant, the caller included, or -1. */
int machine_runnable_tasks(void);

/* The tightest CPU quota among this process's cgroup and its ancestors. */
struct quota {
	double cpus; /* 0: none */
	int64_t period_ns;
	char stat_path[PATH_MAX];
};

void quota_find(struct quota *quota);

/* The same, from a given /proc/self/cgroup text and the folder that stands for /sys/fs/cgroup. */
void quota_find_in(struct quota *quota, const char *membership, const char *root);

/* The time so far for which the quota held its group back, summed over CPUs, or -1. */
int64_t quota_throttled_ns(const struct quota *quota);

/* The machine's totals at one moment. Evidence of load is the difference between two of these. */
struct machine_reading {
	int64_t at_ns;
	int64_t own_cpu_ns;                  /* as machine_own_cpu_ns gives it */
	int64_t pressure_ns;                 /* in which some task waited for a CPU (PSI), or -1 */
	int64_t throttled_ns;                /* as quota_throttled_ns gives it */
	struct cpu_times times[CPU_SETSIZE]; /* zero for a CPU that /proc/stat does not show */
};

void machine_read(struct machine_reading *reading, const struct quota *quota);

struct cpu_times machine_sum(const struct machine_reading *reading, const cpu_set_t *cpus);

#endif
