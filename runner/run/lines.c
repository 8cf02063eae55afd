#include "run/lines.h"

#include "base/clock.h"
#include "judge/excuse.h"
#include "measure/machine.h"
#include "measure/task.h"

#include <stdlib.h>
#include <sys/resource.h>

#define QUIET_NS NS_PER_S
#define FIRST_REST_NS (50 * NS_PER_MS)

/* Adds the machine's totals, or with a sign of -1 takes them away. */
static void add_totals(struct disturbance *sum, const cpu_set_t *cpus, const struct quota *quota,
		       int sign)
{
	struct cpu_times times;

	if (!machine_cpu_total(cpus, &times))
		return;
	double now_s = seconds_of(clock_now_ns());

	sum->window_s += sign * now_s;
	sum->steal_s += sign * seconds_of(times.steal_ns);
	sum->throttled_s += sign * seconds_of(quota_throttled_ns(quota));
	sum->foreign_s +=
		sign * (now_s * sum->cpus - seconds_of(times.idle_ns + machine_own_cpu_ns()));
}

static void run_watched(struct context *context, const struct shell_line *lines, size_t count,
			struct outcome *outcome, struct error *excuse)
{
	const cpu_set_t *cpus = &context->grant.cpus;
	struct disturbance seen = {.cpus = CPU_COUNT(cpus)};
	int usual_nice = getpriority(PRIO_PROCESS, 0);
	struct shell *shell = &context->shell;
	struct quota quota;

	quota_find(&quota);
	shell->watch_delay = shell->own_session = true;
	setpriority(PRIO_PROCESS, 0, task_best_nice());
	task_set_slice(0, PROMPT_SLICE_NS);
	add_totals(&seen, cpus, &quota, -1);
	shell_run(shell, lines, count, outcome);
	add_totals(&seen, cpus, &quota, 1);
	setpriority(PRIO_PROCESS, 0, usual_nice);
	task_set_slice(0, 0);

	seen.wall_s = seconds_of(shell->wall_ns);
	seen.delay_s = seconds_of(shell->delay_ns);
	seen.hidden_tasks = shell->hidden_tasks;
	if (outcome->ending == ENDING_EXIT && outcome->status)
		excuse_find(&seen, excuse);
}

static int take_cpus(struct context *context, unsigned rerun)
{
	const struct plan *plan = context->plan;
	struct need need = {
		.cpus = plan->cpus ? plan->cpus : CPUS_ALL,
		.alone = rerun > 0,
		.rest_ns = rerun && !context->options->impatient ? FIRST_REST_NS << (rerun - 1) : 0,
		.quiet_ns = plan->timing_sensitive ? QUIET_NS : 0};

	return plan->cpus || plan->timing_sensitive ? context_reserve(context, &need) : 0;
}

int lines_run(struct context *context, const struct action *actions, size_t count)
{
	struct lines_failure *failure = &context->failure;
	struct outcome outcome;

	if (take_cpus(context, context->rerun) < 0)
		return -1;
	struct shell_line *lines = xcalloc(count, sizeof(*lines));

	for (size_t i = 0; i < count; i++)
		lines[i] = (struct shell_line){actions[i].line, actions[i].command};
	if (context->plan->timing_sensitive)
		run_watched(context, lines, count, &outcome, &failure->excuse);
	else
		shell_run(&context->shell, lines, count, &outcome);
	free(lines);
	if (outcome.ending == ENDING_EXIT && !outcome.status)
		return 0;
	failure->status = outcome.ending == ENDING_SIGNAL ? -outcome.status : outcome.status;
	return context_conclude_outcome(context, &outcome);
}
