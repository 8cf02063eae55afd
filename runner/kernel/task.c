#include "kernel/task.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Only these have slices. Any other policy is someone's choice, and stays. */
static bool is_ordinary(int policy)
{
	return policy == SCHED_OTHER || policy == SCHED_BATCH;
}

static void set_attributes(pid_t thread, int policy, int64_t slice_ns)
{
	/* The kernel's struct sched_attr, which glibc 2.36 does not declare. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
	} wanted = {.size = sizeof(wanted),
		    .policy = policy,
		    .nice = getpriority(PRIO_PROCESS, thread),
		    .runtime_ns = slice_ns};

	syscall(SYS_sched_setattr, thread, &wanted, 0);
}

void task_set_slice(pid_t thread, int64_t slice_ns)
{
	int policy = sched_getscheduler(thread);

	if (is_ordinary(policy))
		set_attributes(thread, policy, slice_ns);
}

void task_pin(pid_t thread, int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(thread, sizeof(one), &one);
}

int cpus_nth(const cpu_set_t *cpus, unsigned n)
{
	n %= (unsigned)MAX(CPU_COUNT(cpus), 1);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus) && !n--)
			return cpu;
	return 0;
}

int task_best_nice(void)
{
	int usual = getpriority(PRIO_PROCESS, 0), best = PRIO_MIN;

	while (best < usual && setpriority(PRIO_PROCESS, 0, best) < 0)
		best++;
	setpriority(PRIO_PROCESS, 0, usual);
	return best;
}
