#include "run/watched.h"

#include "base/clock.h"
#include "judge/constants.h"
#include "judge/excuse.h"
#include "kernel/machine.h"
#include "kernel/task.h"
#include "supervisor/witness.h"

#include <sys/param.h>
#include <sys/resource.h>

/* Only a test that must pass on the real clock waits for load to pass, and rests between attempts.
 */
#define QUIET_NS NS_PER_S
#define FIRST_REST_NS (50 * NS_PER_MS)
/* Tests that follow each other within this time share one reading of the machine's totals. */
#define TOTALS_LIFETIME_NS (20 * NS_PER_MS)

struct totals {
	cpu_set_t cpus;
	int64_t at_ns, own_cpu_ns, pressure_ns, throttled_ns;
	struct cpu_times times;
};

static void read_totals(struct totals *totals, const cpu_set_t *cpus)
{
	static struct quota quota;
	static bool has_quota;

	if (!has_quota)
		quota_find(&quota);
	has_quota = true;
	*totals =
		(struct totals){*cpus, clock_now_ns(), machine_own_cpu_ns(), machine_pressure_ns(),
				.throttled_ns = quota_throttled_ns(&quota)};
	machine_cpu_total(cpus, &totals->times);
}

static void find_excuse(struct context *context, const struct totals *before)
{
	struct totals after;

	read_totals(&after, &before->cpus);
	struct disturbance seen = {
		.wall_s = seconds_of(context->shell.wall_ns),
		.delay_s = seconds_of(context->shell.delay_ns),
		.hidden_tasks = context->shell.hidden_tasks,
		.cpus = CPU_COUNT(&before->cpus),
		.window_s = seconds_of(after.at_ns - before->at_ns),
		.own_cpu_s = seconds_of(after.own_cpu_ns - before->own_cpu_ns),
		.steal_s = seconds_of(after.times.steal_ns - before->times.steal_ns),
		.throttled_s = seconds_of(after.throttled_ns - before->throttled_ns),
		.pressure_s = seconds_of(after.pressure_ns - before->pressure_ns),
		.core_speed = 1};

	if (after.times.idle_ns)
		seen.foreign_s = seen.window_s * seen.cpus - seen.own_cpu_s -
				 seconds_of(after.times.idle_ns - before->times.idle_ns);
	if (!excuse_find(&seen, context->may_correct, &context->failure.excuse)) {
		seen.core_speed = witness_core_speed(&before->cpus, 0);
		excuse_find(&seen, context->may_correct, &context->failure.excuse);
	}
}

static int take_cpus(struct context *context)
{
	enum attempt_clock clock = context->mode.clock;
	bool waits = clock == ATTEMPT_REAL && !context->may_correct;
	struct need need = {.cpus = context->plan->cpus ? context->plan->cpus : CPUS_ALL,
			    .alone = context->rerun > 0,
			    .quiet_ns = waits ? QUIET_NS : 0};

	if (waits && context->rerun && !context->options->impatient)
		need.rest_ns = FIRST_REST_NS << MIN(context->rerun - 1, 4);
	return context->plan->cpus || clock != ATTEMPT_PARALLEL ? context_reserve(context, &need)
								: 0;
}

static int open_clock(struct context *context)
{
	const cpu_set_t *cpus = &context->grant.cpus;
	struct clock_settings settings = {.generous = context->mode.clock == ATTEMPT_GENEROUS,
					  .paced = context->mode.paced,
					  .inspects = true,
					  .cpus = CPU_COUNT(cpus)};
	struct error err;

	if (context->mode.assumes_sibling)
		settings.core_speed = LEAST_CORE_SPEED;
	else if (settings.generous)
		settings.core_speed = witness_core_speed(
			cpus, context->options->impatient ? 0 : (int64_t)(AWAIT_CORE_S * 1e9));
	if (corrected_open(&context->clock, settings, &err) < 0)
		return context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
	context->shell.clock = &context->clock;
	return 0;
}

int watched_run(struct context *context, void (*run)(struct context *context, void *argument),
		void *argument)
{
	static struct totals before;
	enum attempt_clock clock = context->mode.clock;
	int usual_nice = getpriority(PRIO_PROCESS, 0);
	cpu_set_t cpus;

	if (take_cpus(context) < 0 ||
	    (clock >= ATTEMPT_STRICT && !context->clock.page && open_clock(context) < 0))
		return -1;
	if (!context->judges_itself) {
		run(context, argument);
		return 0;
	}
	/* What the shell finds out replaces this. */
	context->shell.watch_delay = context->shell.hidden_tasks = true;
	context->shell.own_session = clock != ATTEMPT_PARALLEL;
	if (clock != ATTEMPT_PARALLEL) {
		setpriority(PRIO_PROCESS, 0, task_best_nice());
		task_set_slice(0, clock == ATTEMPT_REAL ? PROMPT_SLICE_NS : 0);
	}
	sched_getaffinity(0, sizeof(cpus), &cpus);
	if (clock != ATTEMPT_PARALLEL || !CPU_EQUAL(&cpus, &before.cpus) ||
	    clock_now_ns() - before.at_ns > TOTALS_LIFETIME_NS)
		read_totals(&before, &cpus);
	run(context, argument);
	if (clock != ATTEMPT_PARALLEL) {
		setpriority(PRIO_PROCESS, 0, usual_nice);
		task_set_slice(0, 0);
	}
	if (context->result->code != CODE_FAIL && context->result->code != CODE_TIMEOUT) {
		return 0;
	}
	context->failure.watched = true;
	if (clock < ATTEMPT_STRICT && (context->shell.wall_ns || context->shell.hidden_tasks ||
				       context->result->code == CODE_TIMEOUT))
		find_excuse(context, &before);
	else if (clock == ATTEMPT_GENEROUS && !context->mode.assumes_sibling &&
		 witness_core_speed(&cpus, 0) <
			 OWN_CORE_SPEED * context->clock.page->settings.core_speed)
		error_format(&context->failure.excuse, "other work came to share its cores");
	return 0;
}
