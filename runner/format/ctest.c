/* Runs one of CTest's tests. */
#include "format/ctest.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/tree.h"
#include "format/child.h"
#include "format/ctest_ask.h"
#include "format/gtest.h"
#include "suite/paths.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static int check_files(const struct ctest_properties *properties, const char *folder,
		       struct error *err)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < properties->required_files.count; i++) {
		char *file = path_join(folder, properties->required_files.items[i]);

		if (access(file, F_OK) < 0)
			rc = error_errno(err, "REQUIRED_FILES: %s", file);
		free(file);
	}
	return rc;
}

static unsigned cpus_wanted(const struct ctest_properties *properties, const struct broker *broker)
{
	if (properties->serial)
		return CPUS_ALL;
	if (properties->processors < 2)
		return properties->has_affinity;
	return properties->processors < broker->core_count(broker)
		       ? (unsigned)properties->processors
		       : CPUS_ALL;
}

/* ctest looks for a program when its test starts, so an earlier test may have built it. */
static void look_again(const struct test *test)
{
	struct ctest_entry *entry = (struct ctest_entry *)test->detail; /* the worker's own copy */
	json_t *tests = ctest_ask(test->config->suite->source_root, entry->kind->configuration,
				  &(struct error){0});
	const json_t *listed = json_array_get(tests, test->rank - 1);
	char *name = python_text(json_object_get(listed, "name"));

	if (strcmp(name, entry->name) == 0)
		python_list(listed, "command", &entry->argv);
	free(name);
	json_decref(tests);
}

static int prepare(const struct context *context, struct setup *setup, struct error *err)
{
	const struct ctest_entry *entry = context->test->detail;
	const struct ctest_properties *properties = &entry->kind->properties;
	const char *build = context->test->config->suite->source_root;

	if (properties->disabled) {
		setup->plan.unsupported = xstrdup("it is DISABLED");
		return 0;
	}
	if (!path_is_folder(properties->folder))
		return error_set(err, "its WORKING_DIRECTORY, %s, does not exist",
				 properties->folder);
	if (entry->kind->problem)
		return error_set(err, "%s", entry->kind->problem);
	if (!entry->argv.count && entry->node.after.count)
		look_again(context->test);
	if (!entry->argv.count)
		return error_set(err, "CTest finds no program for it; build it first, or choose "
				      "a configuration with --ctest-config");
	setup->folder = xstrdup(properties->folder);
	setup->plan.cpus = cpus_wanted(properties, context->broker);
	/* lull's locks span the machine, and CTest's only one build. */
	for (size_t i = 0; i < properties->locks.count; i++)
		strlist_adopt(&setup->plan.locks,
			      xasprintf("%s in %s", properties->locks.items[i], build));
	return check_files(properties, setup->folder, err);
}

static bool reads_output(const struct ctest_properties *properties)
{
	return properties->pass.texts.count || properties->fail.texts.count ||
	       properties->skip.texts.count;
}

static void judge(struct context *context, const struct buf *output, struct outcome *outcome)
{
	const struct ctest_entry *entry = context->test->detail;
	enum code code = ctest_judge(&entry->kind->properties, outcome->status, buf_text(output),
				     output->length, &outcome->note);

	if (code == CODE_PASS)
		return;
	if (code == CODE_FAIL)
		context->failure.status = outcome->status ? outcome->status : 1;
	context_conclude(context, code, 0, "%s", outcome->note.text);
}

static int64_t span_of(double seconds)
{
	return (int64_t)(MIN(MAX(seconds, 0), LONGEST_TIMEOUT_S) * 1e9);
}

struct after_match {
	struct context *context;
	struct ctest_output output;
	bool matched;
};

static void await_match(struct child *child, const char *bytes, size_t length)
{
	struct after_match *state = child->listener;
	const struct ctest_entry *entry = state->context->test->detail;
	const struct ctest_properties *properties = &entry->kind->properties;

	for (size_t at = 0; at < length && !state->matched;) {
		size_t before = state->output.text.length;

		if (before + state->output.line.length > CHILD_OUTPUT_LIMIT)
			return;
		at += ctest_output_add(&state->output, bytes + at, length - at);
		state->matched = state->output.text.length > before &&
				 ctest_match(&properties->after_match, &state->output.text,
					     &(struct error){0});
		if (state->matched)
			state->context->shell.deadline_ns = child->deadline_ns =
				clock_now_ns() + span_of(properties->after_match_s);
	}
}

static int signal_named(const char *name)
{
	static const struct {
		const char *name;
		int number;
	} signals[] = {{"SIGINT", SIGINT},
		       {"SIGQUIT", SIGQUIT},
		       {"SIGTERM", SIGTERM},
		       {"SIGUSR1", SIGUSR1},
		       {"SIGUSR2", SIGUSR2}};

	for (size_t i = 0; name && i < COUNT_OF(signals); i++)
		if (strcmp(name, signals[i].name) == 0)
			return signals[i].number;
	return 0;
}

static void run(struct context *context, void *unused __attribute__((unused)))
{
	const struct ctest_entry *entry = context->test->detail;
	const struct ctest_properties *properties = &entry->kind->properties;
	struct after_match after_match = {.context = context};
	struct outcome outcome;
	struct buf output = {0};

	/* A setup's servers go to the main process, out of the reach of later tests' clean-up. */
	if (context->test->node && properties->sets_up.count) {
		context->shell.own_session = true;
		tree_pass_orphans_up();
	}
	struct child child = child_in_shell(&context->shell, &entry->argv);

	child.may_be_script = child.awaits_output = true;
	child.timeout_signal = signal_named(properties->timeout_signal);
	child.grace_ns = span_of(properties->grace_s);
	child.whole = reads_output(properties) ? &output : NULL;
	child.listen = properties->after_match.texts.count ? await_match : NULL;
	child.listener = &after_match;
	child_run_logged(&child, &outcome);
	tree_adopt_orphans();
	if (outcome.ending == ENDING_TIMEOUT && after_match.matched)
		context_conclude(context, CODE_TIMEOUT, 0,
				 "reached its TIMEOUT_AFTER_MATCH of %g seconds",
				 properties->after_match_s);
	else if (outcome.ending != ENDING_EXIT)
		child_conclude(context, &outcome);
	else if (output.length > CHILD_OUTPUT_LIMIT)
		context_conclude(context, CODE_UNRESOLVED, 0,
				 "its output passes %d MiB, the limit for regular expressions",
				 CHILD_OUTPUT_LIMIT >> 20);
	else
		judge(context, &output, &outcome);
	ctest_output_clear(&after_match.output);
	buf_clear(&output);
}

static const char *name_of(const struct test *test)
{
	return ((const struct ctest_entry *)test->detail)->case_name;
}

/* CTest goes by a case's output, so one that it calls skipped has not failed. */
static enum code judge_logged(const struct test *test, const char *output, enum code code)
{
	const struct ctest_entry *entry = test->detail;

	return ctest_judge(&entry->kind->properties, code == CODE_FAIL, output, strlen(output),
			   &(struct error){0});
}

static void run_batch(const struct batch *batch)
{
	const struct ctest_entry *entry = batch->tests->detail;

	gtest_run_batch(batch, &(struct gtest_batch){.argv = &entry->program,
						     .folder = entry->kind->properties.folder,
						     .name_of = name_of,
						     .judge_as_ctest = judge_logged});
}

const struct format ctest_format = {
	.name = "ctest", .prepare = prepare, .run = run, .run_batch = run_batch};
