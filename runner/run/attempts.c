#include "run/attempts.h"

#include "base/clock.h"
#include "base/units.h"
#include "judge/failure_text.h"
#include "run/arm.h"
#include "run/proof.h"
#include "run/scratch.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct experiment {
	struct trial_record trials[TRIAL_LIMIT];
	size_t count;
	struct attempt first; /* the failure in question */
	int first_status;
	struct corrected_clock recording;
	struct buf passing; /* what the trials that passed have printed */
};

/* A shell gives 128 and the signal's number for a command that was killed. */
static bool is_crash(int status)
{
	int number = status < 0 ? -status : status - 128;

	if (status >= 0)
		return number == SIGSEGV || number == SIGBUS || number == SIGILL ||
		       number == SIGFPE;
	return number != SIGABRT && number != SIGALRM;
}

static enum trial_end end_of(const struct context *context)
{
	const struct result *result = context->result;

	if (result->code == CODE_TIMEOUT)
		return TRIAL_TIMED_OUT;
	if (!context->failure.is_own)
		return TRIAL_PASSED; /* as far as its own judging goes */
	return is_crash(context->failure.status) || failure_text_has_memory_error(result->output)
		       ? TRIAL_CRASHED
		       : TRIAL_FAILED;
}

/* The reason names the line and the command, or has the first of GoogleTest's messages. */
static bool fails_alike(const struct experiment *experiment, const struct context *context)
{
	const struct result *result = context->result;

	return context->failure.status == experiment->first_status &&
	       failure_text_is_alike(experiment->first.reason, result->reason, "") &&
	       failure_text_is_alike(experiment->first.output, result->output,
				     buf_text(&experiment->passing));
}

static void record_trial(struct experiment *experiment, struct context *context, double elapsed_s)
{
	struct result *result = context->result;
	struct trial_record *trial = &experiment->trials[experiment->count++];

	*trial = context->trial;
	trial->end = end_of(context);
	if (context->clock.page)
		trial->clock = corrected_report(&context->clock);
	if (trial->end == TRIAL_PASSED)
		buf_add_text(&experiment->passing, result->output);
	else if (trial->end == TRIAL_FAILED && trial > experiment->trials)
		trial->fails_alike = fails_alike(experiment, context);
	*APPEND(result->trials, result->trial_count) = (struct trial){
		.arm = xstrdup(proof_arm_name(trial)),
		.reason = trial->end == TRIAL_PASSED ? NULL : xstrdup(result->reason),
		.elapsed_s = elapsed_s,
		.delay_s = seconds_of(trial->mode.arm == ARM_CORRECTED
					      ? trial->clock.totals.delay_ns
					      : experiment->trials->clock.recorded_ns)};
}

static void forget_trials(struct result *result)
{
	for (size_t i = 0; i < result->trial_count; i++) {
		free(result->trials[i].arm);
		free(result->trials[i].reason);
	}
	free(result->trials);
	result->trials = NULL;
	result->trial_count = 0;
}

static struct attempt take_attempt(struct result *result)
{
	struct attempt attempt = {result->reason, result->output};

	result->reason = result->output = NULL;
	attempt_forget(result);
	return attempt;
}

static void add_to_reason(struct result *result, const char *more)
{
	char *reason = xasprintf("%s; %s", result->reason, more);

	free(result->reason);
	result->reason = reason;
}

/* Puts the first failure back, and keeps a different one beside it. */
static void let_stand(struct experiment *experiment, struct context *context,
		      enum experiment_state state)
{
	struct result *result = context->result;

	if (state == STANDS_OTHER_WAY || state == STANDS_CLOCK_FAULT)
		*APPEND(result->attempts, result->attempt_count) = take_attempt(result);
	attempt_forget(result);
	result->code = state >= STANDS_BYPASS ? CODE_INCONCLUSIVE : CODE_FAIL;
	result->reason = experiment->first.reason;
	result->output = experiment->first.output;
}

/* Whether something other than the test's own judging has ended it: a step, or the run's end. */
static bool is_cut_short(const struct context *context)
{
	enum code code = context->result->code;

	return !context->failure.is_own && code != CODE_PASS && code != CODE_TIMEOUT &&
	       (code != CODE_INCONCLUSIVE || context->trial.mode.is_last);
}

static enum experiment_state run_trials(struct experiment *experiment, struct context *context,
					const struct attempt_plan *plan)
{
	struct error err;

	for (;;) {
		struct experiment_step step = experiment_next(experiment->trials, experiment->count,
							      !context->no_correction);

		if (step.state != EXPERIMENT_GOES_ON)
			return step.state;
		attempt_forget(context->result);
		context->trial = (struct trial_record){.mode = step.mode};
		if (plan->tmp_base && scratch_restore(plan->tmp_base, &err) < 0) {
			context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
			return EXPERIMENT_GOES_ON;
		}
		double elapsed_s = attempt_run(context, plan);

		if (!is_cut_short(context))
			record_trial(experiment, context, elapsed_s);
		corrected_close(&context->clock);
		if (is_cut_short(context))
			return EXPERIMENT_GOES_ON;
	}
}

/* The result is a failure of the test's own, and `context->clock` has its recording. */
static void run_experiment(struct context *context, const struct attempt_plan *plan, double first_s)
{
	struct experiment experiment = {.first_status = context->failure.status,
					.recording = context->clock};
	struct result *result = context->result;

	forget_trials(result);
	record_trial(&experiment, context, first_s);
	experiment.first = take_attempt(result);
	context->clock = (struct corrected_clock){0};
	context->recording = &experiment.recording;
	enum experiment_state state = run_trials(&experiment, context, plan);
	struct error proof = state ? proof_text(state, experiment.trials, experiment.count,
						context->no_correction)
				   : (struct error){0};

	/* A step that fails or is in doubt has the last word. Nothing else may replace a failure.
	 */
	if (state == EXPERIMENT_EXCUSES ||
	    (!state && result_was_judged(result) &&
	     (code_is_failure(result->code) || context->trial.mode.is_last))) {
		*APPEND(result->attempts, result->attempt_count) = experiment.first;
		if (state)
			context_conclude(context, CODE_FLAKYPASS, 0, "%s", proof.text);
	} else {
		let_stand(&experiment, context, state);
		if (*proof.text)
			add_to_reason(result, proof.text);
	}
	if (experiment.count == 1)
		forget_trials(result);
	result->timing |= experiment.count > 1;
	context->recording = NULL;
	corrected_close(&experiment.recording);
	buf_clear(&experiment.passing);
}

static void decide(struct context *context, const struct attempt_plan *plan)
{
	bool saves = context->judges_itself && plan->tmp_base;
	struct error err;

	context->trial = (struct trial_record){.mode.arm = ARM_FIRST};
	if (saves && scratch_save(plan->tmp_base, &err) < 0) {
		context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
	} else {
		double elapsed_s = attempt_run(context, plan);

		if (context->judges_itself && context->failure.is_own &&
		    context->result->code == CODE_FAIL)
			run_experiment(context, plan, elapsed_s);
	}
	arm_close_clock(context);
	if (saves)
		scratch_forget(plan->tmp_base);
}

static void blame_skipping(struct result *result)
{
	char *text =
		xasprintf("lull skipped %s of its sleeps, which may be the cause; to exempt it, "
			  "mark it TIMING-SENSITIVE or name it with --timing-sensitive",
			  quantity_text(result->time.skipped_s, DIMENSION_TIME).text);

	add_to_reason(result, text);
	free(text);
}

void attempts_run(struct context *context, const struct attempt_plan *plan)
{
	const struct test *test = context->test;
	const struct test_options *options = context->options;
	long retries = context->plan->retries >= 0 ? context->plan->retries : test->config->retries;
	bool xfail = (context->plan->expects_failure || test->force_xfail) && !test->never_xfail;
	struct result *result = context->result;

	context->judges_itself = !xfail && (context->plan->timing_sensitive || options->deflake ||
					    test->config->deflake);
	context->no_correction = options->no_correction   ? "--no-noise-correction forbids it"
				 : context->judges_itself ? corrected_check()
							  : NULL;
	context->skips_sleeps =
		(options->skip_sleeps || test->config->skip_sleeps) && !result->timing;
	for (decide(context, plan); retries-- > 0; decide(context, plan)) {
		if (result->code != CODE_FAIL &&
		    (result->code != CODE_INCONCLUSIVE || result->measurement_count))
			break;
		*APPEND(result->attempts, result->attempt_count) = take_attempt(result);
		forget_trials(result);
	}
	if (result->code == CODE_PASS && result->attempt_count)
		context_conclude(context, CODE_FLAKYPASS, 0, "passed on attempt %zu",
				 result->attempt_count + 1);
	else if (code_is_failure(result->code) && result->time.skipped_s > 0)
		blame_skipping(result);
}
