#include "schedule/stress.h"

#include "base/clock.h"
#include "kernel/machine.h"
#include "schedule/topology.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PER_CPU = 3, /* one works steadily and the others in bursts */
	LONGEST_BURST_MS = 100,
	MEMORY_BYTES = 4 << 20, /* more than a core's own caches hold */
	CACHE_LINE_BYTES = 64,
};

static _Noreturn void make_load(pid_t parent, unsigned seed, bool steady)
{
	volatile char *memory = xcalloc(MEMORY_BYTES, 1);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (getppid() == parent) {
		int64_t until_ns = clock_now_ns() + rand_r(&seed) % LONGEST_BURST_MS * NS_PER_MS;

		while (clock_now_ns() < until_ns)
			for (size_t i = 0; i < MEMORY_BYTES; i += CACHE_LINE_BYTES)
				memory[i]++;
		if (!steady)
			clock_sleep_ns(rand_r(&seed) % LONGEST_BURST_MS * NS_PER_MS);
	}
	_exit(0);
}

int stressors_start(struct stressors *stressors, struct error *err)
{
	pid_t parent = getpid();
	struct quota quota;
	cpu_set_t usable;

	cpus_usable(&usable);
	quota_find(&quota);
	for (unsigned i = 0; i < PER_CPU * topology_default_jobs(&usable, quota.cpus); i++) {
		pid_t pid = fork();

		if (pid < 0)
			return error_errno(err, "cannot start the load for --stress");
		if (pid == 0)
			make_load(parent, (unsigned)getpid(), i % PER_CPU == 0);
		*APPEND(stressors->pids, stressors->count) = pid;
	}
	return 0;
}

void stressors_stop(struct stressors *stressors)
{
	for (size_t i = 0; i < stressors->count; i++)
		kill(stressors->pids[i], SIGKILL);
	for (size_t i = 0; i < stressors->count; i++)
		TEMP_FAILURE_RETRY(waitpid(stressors->pids[i], NULL, 0));
	free(stressors->pids);
	*stressors = (struct stressors){0};
}
