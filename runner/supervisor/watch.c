#include "supervisor/watch.h"

#include "base/clock.h"
#include "exec/group.h"
#include "exec/tree.h"
#include "kernel/task.h"

#include <signal.h>
#include <sys/param.h>

#define POLL_PERIOD_NS (2 * NS_PER_MS)
/* Enough CPU time to have started and read the clock. */
#define STALL_AFTER_NS (1500 * NS_PER_US)

static void note_runnable(pid_t process, pid_t thread, void *found)
{
	(void)process;
	if (!*(bool *)found)
		*(bool *)found = task_state(thread) == 'R';
}

/* Whether any thread of a process or of its descendants is in state R. */
static bool tree_is_runnable(pid_t root)
{
	bool found = false;

	tree_visit(root, note_runnable, &found);
	return found;
}

static void add_interval(struct watch *watch, int64_t now_ns, bool asleep)
{
	watch->asleep_ns += (now_ns - watch->last_ns) * (watch->was_asleep + asleep) / 2;
	watch->last_ns = now_ns;
	watch->was_asleep = asleep;
}

static int64_t poll_tasks(struct watch *watch)
{
	add_interval(watch, clock_now_ns(), !tree_is_runnable(watch->child));
	/* An uneven period, so as not to keep step with the program's own. */
	return clock_now_ns() + POLL_PERIOD_NS / 2 +
	       (++watch->polls_made * 7 % 11) * POLL_PERIOD_NS / 10;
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

int64_t watch_begin(struct watch *watch, int64_t start_ns)
{
	watch->last_ns = start_ns;
	return watch_is_needed(watch) ? start_ns + POLL_PERIOD_NS / 2 : NO_DEADLINE;
}

int64_t watch_poll(struct watch *watch)
{
	return watch->polls ? poll_tasks(watch) : stall(watch);
}

void watch_report(struct watch *watch, int64_t end_ns, struct launch *launch)
{
	launch->watched = watch->polls;
	if (watch->polls) {
		add_interval(watch, MAX(end_ns, watch->last_ns), false);
		launch->asleep_s = seconds_of(watch->asleep_ns);
	}
}
