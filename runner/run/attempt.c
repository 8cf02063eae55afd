#include "run/attempt.h"

#include "base/clock.h"
#include "base/units.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "kernel/machine.h"
#include "run/arm.h"

#include <math.h>
#include <stdlib.h>

static void start_shell(struct context *context, const struct attempt_plan *plan, struct buf *log)
{
	const struct config *config = context->test->config;
	char *name = test_name(context->test);

	context->shell = (struct shell){
		.cwd = xstrdup(plan->folder),
		.pipefail = config->pipefail,
		.external = config->external_shell,
		.tmp_base = plan->tmp_base,
		.wrapper = context->options->wrapper.count ? &context->options->wrapper : NULL,
		.deadline_ns = config->timeout_s > 0
				       ? clock_now_ns() + (int64_t)(config->timeout_s * 1e9)
				       : NO_DEADLINE,
		.log = log};
	strlist_add_all(&context->shell.env, &config->environment);
	if (context->source)
		env_set(&context->shell.env, "LIT_CURRENT_TESTCASE", name);
	free(name);
}

static void kill_leftovers(struct context *context)
{
	struct strlist names = {0};

	tree_kill_descendants(&names);
	for (size_t i = 0; i < names.count; i++)
		if (context->result->code != CODE_TIMEOUT && context->result->code != CODE_SKIPPED)
			strlist_adopt(
				&context->result->warnings,
				xasprintf("killed %s, which outlived the test", names.items[i]));
	strlist_clear(&names);
}

/* The time so far that it spent waiting for CPUs to be reserved. */
static double reserving_s(const struct result *result)
{
	double sum_s = 0;

	for (size_t i = 0; i < result->wait_count; i++)
		sum_s += result->waits[i].end_s - result->waits[i].start_s;
	return sum_s;
}

/* Without a clock, only the first thread of each command shows its delay. */
static void note_times(const struct context *context, double elapsed_s, double cpu_s)
{
	struct time_use *time = &context->result->time;
	const struct clock_page *page = context->clock.page;

	if (time->attempts++) {
		time->repeating_s += elapsed_s;
		return;
	}
	time->running_s = fmin(cpu_s, elapsed_s);
	time->delayed_s = fmin(seconds_of(page ? page->totals.waited_ns : context->shell.delay_ns),
			       elapsed_s - time->running_s);
	time->sleeping_s = elapsed_s - time->running_s - time->delayed_s;
	time->skipped_s = page ? seconds_of(page->totals.skipped_ns) : 0;
	if (context->result->measurement_count)
		time->delayed_s = time->sleeping_s = NAN;
}

/* Skipping changes no verdict, so the time that it left out counts against the timeout. */
static void judge_skipping(struct context *context, int64_t ended_ns)
{
	int64_t skipped_ns = context->clock.page ? context->clock.page->totals.skipped_ns : 0;
	enum code code = context->result->code;

	if (!skipped_ns || (code != CODE_PASS && code != CODE_FAIL))
		return;
	int64_t *deadline_ns = &context->shell.deadline_ns;

	if (*deadline_ns == NO_DEADLINE)
		return;
	*deadline_ns -= skipped_ns;
	if (ended_ns >= *deadline_ns && !corrected_extend(&context->clock, deadline_ns))
		context_conclude_outcome(context, &(struct outcome){.ending = ENDING_TIMEOUT});
}

static char *frame_output(const struct context *context, const struct buf *log)
{
	const struct result *result = context->result;
	struct buf output = {0};

	if (result->code == CODE_TIMEOUT)
		buf_printf(&output, "Timeout: Reached timeout of %g seconds\n\n",
			   context->test->config->timeout_s);
	else if (context->failure.status || !result->measurement_count)
		buf_printf(&output, "Exit Code: %d\n\n", context->failure.status);
	if (log->length && context->source)
		buf_printf(&output, "Command Output (stdout):\n--\n%s\n--\n", log->data);
	else
		buf_add(&output, log->data, log->length);
	return buf_detach(&output);
}

double attempt_run(struct context *context, const struct attempt_plan *plan)
{
	struct result *result = context->result;
	int64_t start_ns = clock_now_ns(), cpu_ns = machine_own_cpu_ns();
	double reserved_s = reserving_s(result);
	struct buf log = {0};

	context->failure = (struct lines_failure){0};
	context->keeps_leftovers = false;
	result->code = CODE_PASS;
	start_shell(context, plan, &log);
	interrupt_watch(&context->shell.deadline_ns);
	if (context->plan->action_count)
		plan->once(context, NULL);
	else
		arm_run(context, plan->once, NULL);
	interrupt_watch(NULL);
	int64_t ended_ns = clock_now_ns();

	if (context->clock.page)
		corrected_update(&context->clock);
	judge_skipping(context, ended_ns);
	if (!context->keeps_leftovers)
		kill_leftovers(context);
	corrected_end(&context->clock);
	context_release(context);
	double elapsed_s =
		fmax(seconds_of(ended_ns - start_ns) - reserving_s(result) + reserved_s, 0);

	note_times(context, elapsed_s, seconds_of(machine_own_cpu_ns() - cpu_ns));
	shell_clear(&context->shell);
	result->output = frame_output(context, &log);
	buf_clear(&log);
	return elapsed_s;
}

void attempt_forget(struct result *result)
{
	free(result->reason);
	free(result->output);
	result->reason = result->output = NULL;
	for (size_t i = 0; i < result->measurement_count; i++)
		measurement_clear(&result->measurements[i]);
	result->measurement_count = 0;
}
