#include "supervisor/launch_clock.h"

#include "clock/constants.h"
#include "exec/tree.h"
#include "kernel/syscall.h"

#include <sys/param.h>
#include <unistd.h>

/* Whatever else is below the worker is what the test has left running. */
static void adopt_server(pid_t process, pid_t thread, void *argument)
{
	const struct corrected_clock *clock = argument;

	if (process == getpid() || process == getppid() || task_state(thread) == 'Z')
		return;
	corrected_adopt(clock, process, thread, false);
	clock->page->settings.has_servers = true;
}

int launch_clock_open(struct corrected_clock *clock, const struct launch_order *order,
		      struct error *err)
{
	struct clock_settings settings = {.paced = order->mode == LAUNCH_PACED,
					  .inspects = order->inspects,
					  .cpus = CPU_COUNT(&order->cpus)};

	if (order->mode != LAUNCH_CORRECTED && !settings.paced)
		return 0;
	if (corrected_open(clock, settings, err) < 0)
		return -1;
	if (order->adopts_servers)
		tree_visit(getppid(), adopt_server, clock);
	return 0;
}

void launch_clock_report(const struct corrected_clock *clock, struct launch_report *report)
{
	const struct clock_totals *totals = &report->clock.totals;
	struct launch *launch = &report->launch;

	if (!clock->page)
		return;
	report->clock = corrected_report(clock);
	/* The clock ran on until the supervisor got a CPU. */
	double late_s = fmin(launch->observer_delay_s, seconds_of(totals->outside_ns));

	launch->paced = clock->page->settings.paced;
	launch->private_s = fmin(seconds_of(totals->elapsed_ns) - late_s, launch->wall_s);
	launch->asleep_s = fmin(seconds_of(totals->idle_ns) - late_s, launch->private_s);
	launch->outside_s = seconds_of(totals->outside_ns) - late_s;
	launch->active_s = launch->private_s - launch->asleep_s;
	launch->together_s = fmax(launch->active_s - seconds_of(totals->doubt_ns), 0);
	launch->tracing_s = fmin(seconds_of(totals->processes * CLOCK_LOADING_NS) +
					 launch->paced * PACE_COST_PART * launch->active_s,
				 launch->together_s);
	launch->crowded = seconds_of(totals->queued_ns) > launch->wall_s / 2;
}
