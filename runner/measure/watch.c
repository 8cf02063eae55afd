#include "measure/watch.h"

#include "base/clock.h"
#include "exec/group.h"
#include "exec/tree.h"

#include <math.h>
#include <signal.h>
#include <sys/param.h>

#define LOOK_PERIOD_NS (2 * NS_PER_MS)
/* Enough CPU time to have started and read the clock. */
#define STALL_AFTER_NS (1500 * NS_PER_US)

/* Samples the throughput of each of the cores in turn. */
static void consult_witness(struct watch *watch)
{
	witness_read_core(watch->witness, &watch->cores);
	if (CPU_COUNT(watch->cpus) > 1)
		task_pin(0, cpus_nth(watch->cpus, watch->cores.count));
}

static void add_interval(struct watch *watch, int64_t now_ns, bool asleep)
{
	watch->asleep_ns += (now_ns - watch->last_ns) * (watch->was_asleep + asleep) / 2;
	watch->last_ns = now_ns;
	watch->was_asleep = asleep;
}

static int64_t look(struct watch *watch)
{
	consult_witness(watch);
	if (watch->finds_sleep)
		add_interval(watch, clock_now_ns(), !task_tree_is_runnable(watch->child));
	/* An uneven period, so as not to keep step with the program's own. */
	return clock_now_ns() + LOOK_PERIOD_NS / 2 + (watch->looks * 7 % 11) * LOOK_PERIOD_NS / 10;
}

static void add_run_time(pid_t process, pid_t thread, void *total_ns)
{
	struct task_times times;

	(void)process;
	task_read_times(thread, &times);
	*(int64_t *)total_ns += times.run_ns;
}

static int64_t stall(struct watch *watch)
{
	int64_t run_ns = 0;

	tree_visit(watch->child, add_run_time, &run_ns);
	if (run_ns < STALL_AFTER_NS)
		return clock_now_ns() + STALL_AFTER_NS / 3;
	group_signal(watch->child, SIGSTOP);
	clock_sleep_ns(watch->stall_ns);
	group_signal(watch->child, SIGCONT);
	return NO_DEADLINE;
}

static int64_t pace(struct watch *watch)
{
	watch->pace.child = watch->child;
	watch->pace.cpus = watch->cpus;
	while (pace_turn(&watch->pace))
		consult_witness(watch);
	return NO_DEADLINE;
}

int64_t watch_begin(struct watch *watch, int64_t start_ns)
{
	watch->last_ns = start_ns;
	if (watch->mode == WATCH_NONE)
		return NO_DEADLINE;
	return start_ns + (watch->mode == WATCH_PACE ? 0 : LOOK_PERIOD_NS / 2);
}

int64_t watch_look(struct watch *watch)
{
	watch->looks++;
	if (watch->mode == WATCH_STALL)
		return stall(watch);
	return watch->mode == WATCH_PACE ? pace(watch) : look(watch);
}

void watch_report(struct watch *watch, int64_t end_ns, struct launch *launch)
{
	launch->watched = watch->mode != WATCH_NONE;
	launch->core_share = watch->cores.count ? watch->cores.share_sum / watch->cores.count : NAN;
	/* A team is as slow as its slowest core, so only the time in which all were free counts. */
	launch->own_cores = watch->cores.count
				    ? fmax(1 - launch->cpus * (1 - (double)watch->cores.own /
									   watch->cores.count),
					   0)
				    : NAN;
	if (watch->mode == WATCH_PACE)
		pace_report(&watch->pace, launch);
	if (watch->mode == WATCH_LOOK && watch->finds_sleep) {
		add_interval(watch, MAX(end_ns, watch->last_ns), false);
		launch->asleep_s = seconds_of(watch->asleep_ns);
	}
}
