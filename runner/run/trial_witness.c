#include "run/trial_witness.h"

#include "base/clock.h"
#include "judge/constants.h"
#include "kernel/syscall.h"
#include "kernel/task.h"
#include "supervisor/witness.h"

#include <linux/futex.h>

enum {
	TASKS_TRIED = 8
};

/* What a free core can do is learnt from all of a worker's trials. */
static struct witness cores;

void trial_witness_await(double patience_s)
{
	cpu_set_t cpus;

	witness_calibrate(&cores);
	if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0)
		witness_await_cores(&cores, &cpus, (int64_t)(patience_s * NS_PER_S));
}

/* The CPU of the next task that wants one, or -1. */
static int next_cpu(const struct clock_page *page, unsigned *slot)
{
	for (unsigned tried = 0, count = page->task_count; tried < count && tried < TASKS_TRIED;
	     tried++) {
		pid_t thread = page->tasks[++*slot % count].thread;
		struct task_stat stat;

		if (thread && task_read_stat(thread, &stat) && stat.state == 'R')
			return stat.cpu;
	}
	return -1;
}

/* One low reading may be an interrupt. */
static bool is_shared(int cpu)
{
	struct core_readings readings = {0};

	task_pin(0, cpu);
	for (int i = 0; i < 2; i++)
		if (witness_read_core(&cores, &readings))
			return false;
	return true;
}

static void *read_cores(void *argument)
{
	struct trial_witness *witness = argument;
	struct timespec gap = timespec_of((int64_t)(WITNESS_GAP_S * NS_PER_S));
	unsigned slot = 0;

	task_set_slice(0, PROMPT_SLICE_NS);
	while (!witness->saw_sharing) {
		KERNEL(futex, &witness->must_stop, FUTEX_WAIT_PRIVATE, 0, &gap);
		if (witness->must_stop)
			break;
		int cpu = next_cpu(witness->page, &slot);

		witness->saw_sharing = cpu >= 0 && is_shared(cpu);
	}
	return NULL;
}

void trial_witness_start(struct trial_witness *witness, struct clock_page *page)
{
	sigset_t all, before;

	*witness = (struct trial_witness){.page = page};
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&witness->thread, NULL, read_cores, witness))
		witness->page = NULL; /* with no evidence, every failure counts */
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool trial_witness_stop(struct trial_witness *witness)
{
	if (!witness->page)
		return false;
	witness->must_stop = true;
	KERNEL(futex, &witness->must_stop, FUTEX_WAKE_PRIVATE, 1);
	pthread_join(witness->thread, NULL);
	witness->page = NULL;
	return witness->saw_sharing;
}
