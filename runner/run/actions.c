#include "run/actions.h"

#include "run/growth.h"
#include "run/lines.h"
#include "run/pairing.h"
#include "run/pass.h"
#include "snippet/snippet.h"

#include <stdlib.h>

struct progress {
	struct context *context;
	struct stage stage;
	struct old_test old;
};

static int run_pass(struct progress *progress, struct side baseline, bool compared)
{
	struct stage *stage = &progress->stage;
	struct outcome failure;

	stage->sides[1] = baseline;
	if (stage_open(stage, &failure) < 0)
		return context_conclude_outcome(progress->context, &failure);
	return pass_run(progress->context, stage, compared);
}

static int compare(struct progress *progress, size_t action)
{
	struct context *context = progress->context;
	struct old_test *old = &progress->old;
	struct side side = {.shell = &old->shell};
	struct strlist notes = {0};
	struct error err;
	char *built = NULL;
	int rc = old_test_reach(old, context, action, &side.step);

	if (rc == 0 && side.step && side.step->snippet &&
	    snippet_build(side.step, old->source, &old->shell, &built, &notes, &err) < 0)
		rc = context_conclude(context, CODE_UNRESOLVED, 0, "in the baseline's tree: %s",
				      err.text);
	side.command = side.step ? built ?: side.step->command : NULL;
	if (rc == 0)
		rc = run_pass(progress, side, true);
	strlist_clear(&notes);
	free(built);
	return rc;
}

static int run_passes(struct progress *progress, size_t action)
{
	struct context *context = progress->context;
	const struct step *step = context->plan->actions[action].step;
	struct side own_baseline = {step->baseline ? step : NULL, &context->shell, step->baseline};
	bool comparing = context->options->pairing;

	progress->stage.sides[0] = (struct side){step, &context->shell, step->command};
	if ((!comparing || step->baseline) && run_pass(progress, own_baseline, false) < 0)
		return -1;
	return comparing ? compare(progress, action) : 0;
}

/* Runs it as if nothing had come before, and then keeps the worse of the two codes. */
static int run_point(struct progress *progress, size_t action)
{
	const struct step *step = progress->context->plan->actions[action].step;
	struct result *result = progress->context->result;
	enum code earlier = result->code;
	char *reason = result->reason;

	result->code = CODE_PASS;
	result->reason = NULL;
	int rc = run_passes(progress, action);

	/* A scan may go beyond this machine's CPUs. */
	if (result->code == CODE_UNSUPPORTED && step->variable)
		rc = 0;
	if (result->code != CODE_SKIPPED && code_combine(earlier, result->code) == earlier) {
		free(result->reason);
		result->code = earlier;
		result->reason = reason;
		return rc;
	}
	free(reason);
	reason = result->reason;
	if (step->label && reason) {
		result->reason = xasprintf("%s [%s]", reason, step->label);
		free(reason);
	}
	return rc;
}

/* A failed expectation stops neither a scan nor a comparison, whose tables should be whole. */
static int run_step(struct progress *progress, size_t first, size_t end)
{
	struct context *context = progress->context;
	const struct action *points = context->plan->actions + first;
	struct result *result = context->result;
	size_t from = result->measurement_count;

	context_release(context);
	for (size_t i = first; i < end; i++)
		if (run_point(progress, i) < 0 || result->code == CODE_UNRESOLVED)
			return -1;
	if (points->step->growth_count) {
		growth_judge(result, from, points, end - first);
		pass_conclude(context, &result->measurements[result->measurement_count - 1]);
	}
	return code_is_failure(result->code) && context->source && !context->options->pairing ? -1
											      : 0;
}

static int run_lines(struct progress *progress, size_t first, size_t end)
{
	struct outcome failure;

	if (stage_switch_to(&progress->stage, false, &failure) < 0)
		return context_conclude_outcome(progress->context, &failure);
	return lines_run(progress->context, progress->context->plan->actions + first, end - first);
}

static int run_all(struct progress *progress)
{
	const struct action *actions = progress->context->plan->actions;
	size_t count = progress->context->plan->action_count;

	for (size_t first = 0, end = 1; first < count; first = end++) {
		bool is_step = actions[first].step;

		while (end < count &&
		       (is_step ? actions[end - 1].step && actions[end - 1].step->more_points
				: !actions[end].step))
			end++;
		if ((is_step ? run_step : run_lines)(progress, first, end) < 0)
			return -1;
	}
	return 0;
}

void actions_run(struct context *context, void *unused __attribute__((unused)))
{
	struct progress progress = {.context = context};

	if ((!context->options->pairing || old_test_open(&progress.old, context) == 0) &&
	    run_all(&progress) == 0)
		old_test_list_gone(&progress.old, context);
	stage_close(&progress.stage);
	old_test_close(&progress.old);
}
