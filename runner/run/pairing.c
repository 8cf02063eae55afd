#include "run/pairing.h"

#include "base/clock.h"
#include "base/file.h"
#include "compare/counterpart.h"
#include "compare/sameness.h"
#include "run/test_plan.h"
#include "script/expectation.h"
#include "shell/interpret.h"

#include <stdlib.h>
#include <string.h>

unsigned test_count_steps(const struct test *test)
{
	struct plan plan = {0};
	unsigned steps = 0;

	if (!test->file && test_read_plan(test, true, &plan, &(struct error){0}) == 0)
		for (size_t i = 0; i < plan.action_count; i++)
			steps += plan.actions[i].step != NULL;
	plan_clear(&plan);
	return steps;
}

static void restart_shell(struct old_test *old, const struct context *context)
{
	const struct config *config = old->test->config;
	char *name = test_name(old->test);

	shell_clear(&old->shell);
	old->shell = (struct shell){.cwd = test_exec_folder(old->test),
				    .pipefail = config->pipefail,
				    .external = config->external_shell,
				    .tmp_base = old->tmp_base,
				    .log = context->shell.log};
	strlist_add_all(&old->shell.env, &config->environment);
	env_set(&old->shell.env, "LIT_CURRENT_TESTCASE", name);
	old->next_action = 0;
	free(name);
}

static int create_folders(const struct old_test *old, struct error *err)
{
	char *output = path_folder(old->tmp_base);
	int rc = folder_create(output, err) < 0 ? -1 : folder_create(old->shell.cwd, err);

	free(output);
	return rc;
}

int old_test_open(struct old_test *old, struct context *context)
{
	const struct pairing *pairing = context->options->pairing;
	struct error err;

	old->test = pairing->old_tests[context->test - pairing->tests];
	if (!old->test)
		return 0;
	old->source = test_source(old->test);
	old->tmp_base = test_tmp_base(old->test);
	restart_shell(old, context);
	int rc = test_read_plan(old->test, true, &old->plan, &err);

	if (rc < 0)
		plan_clear(&old->plan);
	old->counterparts = counterparts_find(context->plan, &old->plan);
	if (!context->result->timing)
		return 0;
	if (rc < 0 || create_folders(old, &err) < 0)
		return context_conclude(context, CODE_UNRESOLVED, 0, "in the baseline's tree: %s",
					err.text);
	if (old->plan.unsupported)
		context_warn(context,
			     "it is unsupported in the baseline's tree, so its steps count as new");
	if (strcmp(old->test->path, context->test->path) != 0) {
		error_format(&err, "it is taken for %s, renamed, and is compared with that",
			     old->test->path);
		context_warn(context, err.text);
	}
	return 0;
}

/* They get the test's whole timeout, off its clock. */
static int run_lines(struct old_test *old, struct context *context, size_t end)
{
	struct shell_line *lines = xcalloc(end, sizeof(*lines));
	int64_t start_ns = clock_now_ns(), *deadline_ns = &context->shell.deadline_ns;
	int64_t timeout_ns = (int64_t)(context->test->config->timeout_s * 1e9);
	struct outcome outcome;
	size_t count = 0;

	for (; old->next_action < end; old->next_action++) {
		const struct action *action = &old->plan.actions[old->next_action];

		if (!action->step)
			lines[count++] = (struct shell_line){action->line, action->command};
	}
	if (count && *deadline_ns != NO_DEADLINE)
		*deadline_ns += timeout_ns;
	old->shell.deadline_ns = *deadline_ns;
	buf_add_text(old->shell.log, count ? "# in the baseline's tree:\n" : "");
	shell_run(&old->shell, lines, count, &outcome);
	if (count && *deadline_ns != NO_DEADLINE)
		*deadline_ns += clock_now_ns() - start_ns - timeout_ns;
	free(lines);
	if (outcome.ending == ENDING_EXIT && !outcome.status)
		return 0;
	if (outcome.ending == ENDING_TIMEOUT || outcome.ending == ENDING_INTERRUPTED)
		return context_conclude_outcome(context, &outcome);
	return context_conclude(context, CODE_UNRESOLVED, 0,
				"in the baseline's tree: %s:%u: %s; is that tree built?",
				old->source, outcome.line, outcome.note.text);
}

/* Without a gate the figures are only shown, so a warning will do. */
static int refuse_sameness(const struct old_test *old, struct context *context,
			   const struct step *step, const struct step *old_step)
{
	const struct pairing *pairing = context->options->pairing;
	struct error err;

	if (sameness_check(pairing->trees, (struct step_side){step, &context->shell},
			   (struct step_side){old_step, &old->shell}, &err) == 0)
		return 0;
	bool gated = isfinite(pairing->slowdown);

	for (size_t i = 0; i < step->expectation_count && !step->baseline; i++)
		gated |= step->expectations[i].relative && !step->expectations[i].against;
	if (gated)
		return context_conclude(context, CODE_UNRESOLVED, step->line, "%s", err.text);
	context_warn(context, err.text);
	return 0;
}

int old_test_reach(struct old_test *old, struct context *context, size_t action,
		   const struct step **step)
{
	size_t place = old->test ? old->counterparts[action] : NO_MATCH;

	*step = place == NO_MATCH ? NULL : old->plan.actions[place].step;
	if (!*step)
		return 0;
	if (place < old->next_action)
		restart_shell(old, context);
	if (run_lines(old, context, place) < 0)
		return -1;
	return refuse_sameness(old, context, context->plan->actions[action].step, *step);
}

void old_test_list_gone(const struct old_test *old, struct context *context)
{
	bool *paired = xcalloc(old->plan.action_count, sizeof(bool));
	struct result *result = context->result;

	for (size_t i = 0; old->test && i < context->plan->action_count; i++)
		if (old->counterparts[i] != NO_MATCH)
			paired[old->counterparts[i]] = true;
	for (size_t i = 0; i < old->plan.action_count; i++) {
		const struct step *step = old->plan.actions[i].step;

		if (!step || paired[i])
			continue;
		struct measurement *gone = APPEND(result->measurements, result->measurement_count);
		struct expectation line = expectation_figure(step->written, step->line);

		*gone = (struct measurement){.line = step->line,
					     .command = xstrdup(step->written),
					     .compared = true,
					     .label = step->label ? xstrdup(step->label) : NULL};
		line.presence = PRESENCE_GONE;
		finding_start(APPEND(gone->findings, gone->finding_count), &line, CODE_PASS);
		expectation_clear(&line);
	}
	free(paired);
}

void old_test_close(struct old_test *old)
{
	shell_clear(&old->shell);
	plan_clear(&old->plan);
	free(old->counterparts);
	free(old->source);
	free(old->tmp_base);
}
