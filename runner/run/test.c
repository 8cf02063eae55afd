#include "run/test.h"

#include "base/clock.h"
#include "base/file.h"
#include "run/actions.h"
#include "run/attempts.h"

#include <stdlib.h>
#include <string.h>

/* Owned. */
struct places {
	char *source, *folder, *tmp_base;
};

/* For every test, since an earlier one may have deleted them. */
static int create_folders(const struct places *places, struct error *err)
{
	char *output = path_folder(places->tmp_base);
	int rc = folder_create(output, err);

	if (rc == 0 && strncmp(output, places->folder, strlen(places->folder)) != 0)
		rc = folder_create(places->folder, err);
	free(output);
	return rc;
}

static bool take_locks(struct context *context)
{
	activity_wait(context, NULL);
	enum reply reply = broker_lock(context->broker, &context->plan->locks);

	activity_resume(context);
	return reply == REPLY_GRANTED;
}

static void run_plan(struct context *context, const struct places *places)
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
	else if (context->options->no_execute)
		result->code = CODE_PASS;
	else if (create_folders(places, &err) < 0)
		context_conclude(context, CODE_UNRESOLVED, 0, "%s", err.text);
	else if (plan->locks.count && !take_locks(context))
		context_conclude(context, CODE_SKIPPED, 0, "the run was stopped");
	else
		attempts_run(context, places->folder, places->tmp_base, actions_run, NULL);

	if (xfail && result->code == CODE_PASS)
		context_conclude(context, CODE_XPASS, 0, "it passed, but was expected to fail");
	else if (xfail && result->code == CODE_FAIL)
		result->code = CODE_XFAIL;
}

static int read_plan(struct plan *plan, const struct test *test, const struct places *places,
		     bool comparing, struct error *err)
{
	const struct config *config = test->config;
	struct plan_context context = {.source = places->source,
				       .tmp_base = places->tmp_base,
				       .features = &config->features,
				       .required_features = &config->required_features,
				       .preamble = &config->preamble,
				       .defaults = &config->defaults,
				       .substitutions = config->substitutions,
				       .substitution_count = config->substitution_count,
				       .recursion_limit = config->recursion_limit,
				       .python_config = config->python,
				       .comparing = comparing};
	struct buf text = {0};

	if (config->unsupported) {
		plan->unsupported = xstrdup(config->unsupported_why ? config->unsupported_why
								    : "Test is unsupported");
		return 0;
	}
	int rc = file_read(places->source, SCRIPT_SIZE_LIMIT, &text, err);

	if (rc == 0)
		rc = plan_parse(plan, buf_text(&text), text.length, &context, err);
	plan->timing_sensitive |= test->timing_sensitive;
	buf_clear(&text);
	return rc;
}

int test_read_plan(const struct test *test, bool comparing, struct plan *plan, struct error *err)
{
	struct places places = {.source = test_source(test), .tmp_base = test_tmp_base(test)};
	int rc = read_plan(plan, test, &places, comparing, err);

	free(places.source);
	free(places.tmp_base);
	return rc;
}

static struct places find_places(const struct test *test, const struct test_options *options)
{
	const struct suite *suite = test->config->suite;

	if (options->plan)
		return (struct places){NULL, xstrdup(suite->exec_root),
				       path_join(suite->output_root, "lull")};
	return (struct places){test_source(test), test_exec_folder(test), test_tmp_base(test)};
}

void test_run(const struct test *test, const struct test_options *options, struct broker *broker,
	      struct result *out)
{
	struct places places = find_places(test, options);
	struct plan plan = {0};
	struct context context = {test,   options, options->plan ? options->plan : &plan,
				  broker, out,     .source = places.source};
	int64_t start_ns = clock_now_ns();
	struct error err;

	*out = (struct result){.start_s = seconds_of(start_ns - options->epoch_ns)};
	if (!options->plan && read_plan(&plan, test, &places, options->pairing, &err) < 0)
		context_conclude(&context, CODE_UNRESOLVED, 0, "%s", err.text);
	else
		run_plan(&context, &places);
	out->elapsed_s = seconds_of(clock_now_ns() - start_ns);
	plan_clear(&plan);
	free(places.source);
	free(places.folder);
	free(places.tmp_base);
}
