#include "run/attempts.h"

#include "base/clock.h"
#include "base/units.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "run/obstacle.h"
#include "run/watched.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

struct places {
	const char *folder, *tmp_base;
};

static void start_shell(struct context *context, const struct places *places, struct buf *log)
{
	const struct config *config = context->test->config;
	char *name = test_name(context->test);

	context->shell = (struct shell){
		.cwd = xstrdup(places->folder),
		.pipefail = config->pipefail,
		.external = config->external_shell,
		.tmp_base = places->tmp_base,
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

static struct attempt_record record_attempt(const struct context *context)
{
	const struct lines_failure *failure = &context->failure;
	enum code code = context->result->code;
	struct attempt_record attempt = {context->mode, ATTEMPT_CRASHED,
					 .disturbed = failure->excuse.text[0]};

	if (!failure->watched)
		attempt.end = ATTEMPT_PASSED; /* as far as its own judging goes */
	else if (code == CODE_TIMEOUT)
		attempt.end = ATTEMPT_TIMED_OUT;
	else if (failure->status >= 0 || failure->status == -SIGABRT)
		attempt.end = ATTEMPT_FAILED;
	if (context->clock.page)
		attempt.clock = corrected_report(&context->clock);
	return attempt;
}

/* One attempt at the whole test. Its output is framed as lit frames it. */
static struct attempt_record attempt_once(struct context *context, const struct places *places,
					  attempt_function *once, void *argument)
{
	struct lines_failure *failure = &context->failure;
	struct result *result = context->result;
	struct buf log = {0}, output = {0};

	failure->status = 0;
	failure->watched = false;
	failure->excuse.text[0] = '\0';
	result->code = CODE_PASS;
	start_shell(context, places, &log);
	interrupt_watch(&context->shell.deadline_ns);
	if (context->plan->action_count)
		once(context, argument);
	else
		watched_run(context, once, argument);
	interrupt_watch(NULL);
	if (!context->keeps_leftovers)
		kill_leftovers(context);
	struct attempt_record attempt = record_attempt(context);

	corrected_close(&context->clock);
	context_release(context);
	shell_clear(&context->shell);
	if (result->code == CODE_TIMEOUT)
		buf_printf(&output, "Timeout: Reached timeout of %g seconds\n\n",
			   context->test->config->timeout_s);
	else if (failure->status || !result->measurement_count)
		buf_printf(&output, "Exit Code: %d\n\n", failure->status);
	if (log.length && context->source)
		buf_printf(&output, "Command Output (stdout):\n--\n%s\n--\n", log.data);
	else
		buf_add(&output, log.data, log.length);
	result->output = buf_detach(&output);
	buf_clear(&log);
	return attempt;
}

static struct quantity_text time_text(int64_t ns)
{
	return quantity_text(seconds_of(MAX(ns, 0)), DIMENSION_TIME);
}

/* Completes "it failed" and "it passed". */
static struct error describe_clock(const struct attempt_record *attempt)
{
	struct error phrase = {0};

	if (attempt->mode.clock >= ATTEMPT_STRICT)
		error_format(&phrase, " on the corrected clock%s, with %s of delay taken out%s",
			     attempt->mode.paced ? " and paced" : "",
			     time_text(attempt->clock.totals.delay_ns).text,
			     attempt->mode.clock == ATTEMPT_GENEROUS
				     ? " and every doubt in its favour"
				     : "");
	return phrase;
}

static void forget_attempt(struct result *result)
{
	free(result->reason);
	free(result->output);
	result->reason = result->output = NULL;
	for (size_t i = 0; i < result->measurement_count; i++)
		measurement_clear(&result->measurements[i]);
	result->measurement_count = 0;
}

/* Moves a failed attempt into the result's attempts. */
static void file_attempt(struct context *context, const struct attempt_record *attempt,
			 bool excused)
{
	struct result *result = context->result;
	struct buf reason = {0};

	buf_printf(&reason, "%s%s", result->reason, describe_clock(attempt).text);
	if (excused && attempt->disturbed)
		buf_printf(&reason, "; excused: %s", context->failure.excuse.text);
	*APPEND(result->attempts, result->attempt_count) =
		(struct attempt){.reason = buf_detach(&reason), .output = result->output};
	result->output = NULL;
	forget_attempt(result);
}

/* What left the attempts on the corrected clock in doubt, and the remedy. */
static struct error describe_doubt(const struct attempt_record *attempts, size_t count)
{
	const struct attempt_record *unfit = rerun_find_unfit(attempts, count);
	const struct clock_totals *totals = &attempts[count - 1].clock.totals;
	struct error text;

	if (unfit && unfit->clock.bypass)
		error_format(&text,
			     "its clock cannot be corrected, since '%s' %s; rerun on a "
			     "quieter machine, or let lull time it with MEASURE:",
			     unfit->clock.bypass_name,
			     corrected_bypass_phrase(unfit->clock.bypass));
	else if (unfit && unfit->end == ATTEMPT_TIMED_OUT)
		error_format(&text,
			     "it reached the timeout on the corrected clock, which runs slow "
			     "under load; raise the timeout");
	else if (unfit)
		error_format(&text,
			     "it has more than %d tasks at once, or too many timers, for the "
			     "corrected clock; rerun on a quieter machine",
			     CLOCK_TASK_LIMIT);
	else if (obstacle_find(false))
		error_format(&text, "its clock cannot be corrected: %s", obstacle_find(false));
	else if (attempts[count - 1].mode.clock < ATTEMPT_STRICT)
		error_format(&text, "rerun on a quieter machine, or without --no-noise-correction");
	else
		error_format(&text,
			     "on the corrected clock it passes only with the doubts in its "
			     "favour: %s in which its threads overlapped, %s of waiting for "
			     "something outside the test, and any sharing of its cores; rerun on a "
			     "quieter machine",
			     time_text(totals->doubt_ns).text, time_text(totals->outside_ns).text);
	return text;
}

static void add_to_reason(struct result *result, const char *joint, const char *more)
{
	char *reason = xasprintf("%s%s%s", result->reason, joint, more);

	free(result->reason);
	result->reason = reason;
}

/* Runs the test until an attempt's result stands, or no more can be learnt. Returns the last
 * attempt. */
static struct attempt_record decide(struct context *context, const struct places *places,
				    attempt_function *once, void *argument)
{
	struct attempt_record attempts[ATTEMPT_LIMIT];
	struct error first_excuse = {0};
	bool corrects = !context->options->no_correction && !obstacle_find(false);

	context->mode = (struct attempt_mode){
		.clock = context->plan->timing_sensitive ? ATTEMPT_REAL : ATTEMPT_PARALLEL};
	for (unsigned count = 1;; count++) {
		context->rerun = count - 1;
		context->may_correct = corrects && !rerun_find_unfit(attempts, count - 1);
		attempts[count - 1] = attempt_once(context, places, once, argument);
		struct rerun next = rerun_choose(attempts, count, corrects);
		bool is_final = !context->failure.watched && context->result->code != CODE_PASS &&
				context->result->code != CODE_INCONCLUSIVE;

		if (count == 1)
			first_excuse = context->failure.excuse;
		if (is_final || next.action == RERUN_STANDS)
			return attempts[count - 1];
		if (next.action == RERUN_UNDECIDED) {
			context_conclude(context, CODE_INCONCLUSIVE, 0,
					 "%u attempts were each disturbed (at first, %s); %s",
					 count, first_excuse.text,
					 describe_doubt(attempts, count).text);
			return attempts[count - 1];
		}
		if (context->failure.watched)
			file_attempt(context, &attempts[count - 1], true);
		else
			forget_attempt(
				context->result); /* a generous clock's pass proves nothing */
		context->mode = next.mode;
	}
}

void attempts_run(struct context *context, const char *folder, const char *tmp_base,
		  attempt_function *once, void *argument)
{
	const struct plan *plan = context->plan;
	const struct test *test = context->test;
	long retries = plan->retries >= 0 ? plan->retries : test->config->retries;
	bool xfail = (plan->expects_failure || test->force_xfail) && !test->never_xfail;
	struct result *result = context->result;
	struct attempt_record last;

	context->judges_itself = plan->timing_sensitive ||
				 (!xfail && (context->options->deflake || test->config->deflake));
	for (;;) {
		last = decide(context, &(struct places){folder, tmp_base}, once, argument);
		if (result->code != CODE_FAIL || retries-- <= 0)
			break;
		file_attempt(context, &last, false);
	}
	result->timing |= last.mode.clock != ATTEMPT_PARALLEL;
	if (result->code == CODE_PASS && result->attempt_count)
		context_conclude(context, CODE_FLAKYPASS, 0, "passed on attempt %zu%s",
				 result->attempt_count + 1, describe_clock(&last).text);
	else if (result->code == CODE_FAIL && context->failure.watched)
		add_to_reason(result, "", describe_clock(&last).text);
	else if (result->code == CODE_TIMEOUT && last.disturbed)
		add_to_reason(result, " under load: ", context->failure.excuse.text);
}
