#include "run/test.h"

#include "base/clock.h"
#include "base/file.h"
#include "run/actions.h"
#include "run/attempts.h"
#include "suite/format.h"

#include <stdlib.h>
#include <string.h>

/* For every test, since an earlier one may have deleted them. */
static int create_folders(const struct setup *setup, struct error *err)
{
	char *output = path_folder(setup->tmp_base);
	int rc = folder_create(output, err);

	if (rc == 0 && strncmp(output, setup->folder, strlen(setup->folder)) != 0)
		rc = folder_create(setup->folder, err);
	free(output);
	return rc;
}

/* Returns false, having concluded, when it did not get them. */
static bool take_locks(struct context *context)
{
	context_begin_wait(context, NULL);
	enum reply reply = context->broker->lock(context->broker, &context->plan->locks);

	context_end_wait(context);
	if (reply == REPLY_OVERDUE)
		context_conclude(context, CODE_UNRESOLVED, context->plan->lock_line,
				 "another lull kept its LOCK for the whole wait; end that run, or "
				 "raise LULL_LOCK_WAIT");
	else if (reply != REPLY_GRANTED)
		context_conclude(context, CODE_SKIPPED, 0, "the run was stopped");
	return reply == REPLY_GRANTED;
}

static void run_plan(struct context *context, const struct setup *setup)
{
	const struct test *test = context->test;
	const struct plan *plan = context->plan;
	bool xfail = (plan->expects_failure || test->force_xfail) && !test->never_xfail;
	struct result *result = context->result;
	struct error err;

	result->timing = plan->timing_sensitive;
	for (size_t i = 0; i < plan->action_count; i++)
		result->timing |= plan->actions[i].step != NULL;
	if (plan->unsupported)
		context_conclude(context, CODE_UNSUPPORTED, 0, "%s", plan->unsupported);
	else if (xfail && test->exclude_xfail)
		context_conclude(context, CODE_EXCLUDED, 0, "it is expected to fail");
	else if (context->options->no_execute && !setup->dry_runs)
		result->code = CODE_PASS;
	else if (setup->tmp_base && create_folders(setup, &err) < 0)
		context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
	else if (!plan->locks.count || take_locks(context))
		attempts_run(context, &(struct attempt_plan){setup->folder, setup->tmp_base,
							     test->format ? test->format->run
									  : actions_run});

	if (xfail && result->code == CODE_PASS)
		context_conclude(context, CODE_XPASS, 0, "it passed, but was expected to fail");
	else if (xfail && result->code == CODE_FAIL)
		result->code = CODE_XFAIL;
}

static int prepare(const struct context *context, struct setup *setup, struct error *err)
{
	const struct test *test = context->test;
	const struct config *config = test->config;
	int rc = 0;

	if (context->options->plan) {
		setup->folder = xstrdup(config->suite->exec_root);
		setup->tmp_base = path_join(config->suite->output_root, "lull");
	} else if (config->unsupported_why) {
		setup->plan.unsupported = xstrdup(config->unsupported_why);
	} else {
		rc = test->format->prepare(context, setup, err);
		setup->plan.timing_sensitive |= test->timing_sensitive;
	}
	return rc;
}

void test_run(const struct test *test, const struct test_options *options, struct broker *broker,
	      struct result *out)
{
	struct setup setup = {.plan.retries = -1};
	struct context context = {.test = test,
				  .options = options,
				  .plan = options->plan ? options->plan : &setup.plan,
				  .broker = broker,
				  .result = out};
	int64_t start_ns = clock_now_ns();
	struct error err;

	*out = (struct result){.start_s = seconds_of(start_ns - options->epoch_ns)};
	if (prepare(&context, &setup, &err) < 0) {
		context_conclude(&context, CODE_UNRESOLVED, 0, "%s", err.text);
	} else {
		context.source = setup.script;
		run_plan(&context, &setup);
	}
	out->elapsed_s = seconds_of(clock_now_ns() - start_ns);
	plan_clear(&setup.plan);
	free(setup.script);
	free(setup.folder);
	free(setup.tmp_base);
}
