#include "supervisor/stall.h"

#include "base/clock.h"
#include "exec/group.h"
#include "exec/tree.h"
#include "kernel/task.h"

#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#define SHORTEST_POLL_NS (200 * NS_PER_US)

struct progress {
	int64_t run_ns;
	bool runs;
};

static void add_task(pid_t process, pid_t thread, void *argument)
{
	struct progress *progress = argument;
	struct task_times times = {0};

	(void)process;
	task_read_times(thread, &times);
	progress->run_ns += times.run_ns;
	progress->runs |= task_state(thread) == 'R';
}

/* Returns how long the child stood still. It needs a CPU before it can stop, and this process needs
 * one before it learns of that. */
static int64_t stop_once(pid_t child, int64_t length_ns)
{
	struct task_times before = {0}, after = {0};
	struct timespec longest = timespec_of(length_ns);
	sigset_t signals = tree_child_signal();

	sigtimedwait(&signals, NULL, &(struct timespec){0});
	task_read_times(getpid(), &before);
	group_signal(child, SIGSTOP);
	sigtimedwait(&signals, NULL, &longest);
	task_read_times(getpid(), &after);
	int64_t from_ns = clock_now_ns() - (after.delay_ns - before.delay_ns);

	if (task_state(child) != 'Z')
		clock_sleep_ns(length_ns);
	int64_t until_ns = clock_now_ns();

	group_signal(child, SIGCONT);
	return until_ns - from_ns;
}

int64_t stall_poll(struct stall *stall)
{
	struct progress progress = {0};

	if (stall->stops < stall->plan.stops)
		tree_visit(stall->child, add_task, &progress);
	/* A stop within a sleep would shorten it, deadline or not. */
	if (!progress.runs) {
		stall->has_slept = true;
	} else if (stall->has_slept ||
		   progress.run_ns >= stall->last_run_ns + stall->plan.apart_ns) {
		stall->stopped_ns += stop_once(stall->child, stall->plan.length_ns);
		stall->stops++;
		stall->last_run_ns = progress.run_ns;
		stall->has_slept = false;
	}
	return clock_now_ns() + MAX(stall->plan.apart_ns / 4, SHORTEST_POLL_NS);
}
