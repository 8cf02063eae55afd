/* A test is one case, which is run in a batch or alone. */
#include "format/gtest.h"

#include "base/file.h"
#include "format/child.h"
#include "format/formats.h"
#include "suite/host.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int gtest_prepare(const struct context *context, struct setup *setup,
		  struct error *err __attribute__((unused)))
{
	const struct gtest_member *member = context->test->detail;

	setup->folder = xstrdup(member->program->folder);
	return 0;
}

void gtest_complete_environment(struct strlist *env, bool takes_environment)
{
	if (takes_environment)
		host_add_missing_variables(env);
	env_unset(env, "GTEST_TOTAL_SHARDS");
	env_unset(env, "GTEST_SHARD_INDEX");
}

char *gtest_request_report(struct strlist *env, struct error *err)
{
	char *setting = xasprintf("json:%s/gtest-XXXXXX.json", host_temporary_folder(env));
	char *file = setting + strlen("json:");
	int fd = mkstemps(file, strlen(".json"));

	if (fd < 0)
		error_format_errno(err, "cannot create %s", file);
	else
		env_set(env, "GTEST_OUTPUT", setting);
	file = fd < 0 ? NULL : xstrdup(file);
	fd_close(&fd);
	free(setting);
	return file;
}

bool gtest_collect_report(char *file, struct gtest_report *report)
{
	struct buf text = {0};

	file_read(file, CHILD_OUTPUT_LIMIT, &text, &(struct error){0});
	unlink(file);
	free(file);
	bool is_read = gtest_read_report(report, buf_text(&text), text.length);

	buf_clear(&text);
	return is_read;
}

bool gtest_try(struct context *context, const struct strlist *argv, struct gtest_report *report,
	       struct outcome *out)
{
	*out = (struct outcome){.ending = ENDING_ERROR};
	char *file = gtest_request_report(&context->shell.env, &out->note);

	if (file)
		child_attempt(context, argv, out);
	return file && gtest_collect_report(file, report);
}

static const char *name_of(const struct test *test)
{
	const struct gtest_member *member = test->detail;

	return member->program->names.items[member->index];
}

static int prepare(const struct context *context, struct setup *setup, struct error *err)
{
	const struct gtest_member *member = context->test->detail;

	if (!gtest_is_enabled(member->program, name_of(context->test)))
		setup->plan.unsupported = xstrdup("the case is disabled");
	return gtest_prepare(context, setup, err);
}

static const struct reported_case *find_case(const struct gtest_report *report, const char *name)
{
	for (size_t i = 0; i < report->count; i++)
		if (strcmp(report->cases[i].name, name) == 0)
			return &report->cases[i];
	return NULL;
}

/* `report` is NULL when there is none. Status 0 alone proves nothing. */
static void judge(struct context *context, const struct gtest_report *report,
		  const struct outcome *outcome)
{
	const char *name = name_of(context->test);
	const struct reported_case *found = report ? find_case(report, name) : NULL;
	bool failed = found && found->code == CODE_FAIL && outcome->ending == ENDING_EXIT;

	if (!child_succeeded(outcome))
		child_conclude(context, outcome);
	if (child_succeeded(outcome) && found && found->never_started) {
		context_conclude(context, CODE_UNSUPPORTED, 0,
				 "the program's set-up skipped every case");
	} else if (failed || (child_succeeded(outcome) && found && found->code == CODE_SKIPPED)) {
		enum code code = failed ? CODE_FAIL : CODE_UNSUPPORTED;
		char *reason = gtest_reason(buf_text(context->shell.log), code);

		context_conclude(context, code, 0, "%s", reason);
		free(reason);
	} else if (child_succeeded(outcome) && !report) {
		context_conclude(context, CODE_FAIL, 0,
				 "the program exited with status 0 before the case had ended");
	} else if (child_succeeded(outcome) && (!found || found->code != CODE_PASS)) {
		context_conclude(context, CODE_UNRESOLVED, 0,
				 "the program lists %s, but did not run it", name);
	}
}

static void run(struct context *context, void *unused __attribute__((unused)))
{
	const struct gtest_member *member = context->test->detail;
	struct strlist argv = {0}, *env = &context->shell.env;
	struct gtest_report report = {0};
	struct buf filter = {0};
	struct outcome outcome;

	gtest_complete_environment(env, member->program->takes_environment);
	/* Where the filter selects several cases, each is a shard. */
	if (member->lookalikes > 1) {
		strlist_adopt(env, xasprintf("GTEST_TOTAL_SHARDS=%zu", member->lookalikes));
		strlist_adopt(env, xasprintf("GTEST_SHARD_INDEX=%zu", member->lookalike_index));
	}
	buf_add_text(&filter, "--gtest_filter=");
	gtest_add_pattern(&filter, name_of(context->test));
	strlist_add_all(&argv, &member->program->argv);
	strlist_adopt(&argv, buf_detach(&filter));
	judge(context, gtest_try(context, &argv, &report, &outcome) ? &report : NULL, &outcome);
	gtest_report_clear(&report);
	strlist_clear(&argv);
}

static void run_batch(const struct batch *batch)
{
	const struct gtest_program *program = batch->tests->batch_key;

	gtest_run_batch(batch, &(struct gtest_batch){&program->argv, program->folder,
						     program->takes_environment, name_of, NULL});
}

static const void *suite_of(const struct test *test)
{
	return ((const struct gtest_member *)test->detail)->first_of_suite;
}

const struct format gtest_format = {.name = "googletest",
				    .find = gtest_find,
				    .prepare = prepare,
				    .run = run,
				    .run_batch = run_batch,
				    .suite_of = suite_of};
