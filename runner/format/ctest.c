/* Runs one of CTest's tests. */
#include "format/ctest.h"

#include "base/file.h"
#include "exec/tree.h"
#include "format/child.h"
#include "format/gtest.h"
#include "suite/paths.h"

#include <stdlib.h>
#include <string.h>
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
		return 0;
	return properties->processors < broker_core_count(broker) ? (unsigned)properties->processors
								  : CPUS_ALL;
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
	if (entry->kind->problem)
		return error_set(err, "%s", entry->kind->problem);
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

static void run(struct context *context, void *unused __attribute__((unused)))
{
	const struct ctest_entry *entry = context->test->detail;
	struct outcome outcome;
	struct buf output = {0};

	/* A setup's servers go to the main process, out of the reach of later tests' clean-up. */
	if (entry->is_linked && entry->kind->properties.sets_up.count) {
		context->shell.own_session = true;
		tree_pass_orphans_up();
	}
	struct child child = child_in_shell(&context->shell, &entry->argv);

	child.may_be_script = child.awaits_output = true;
	child.whole = reads_output(&entry->kind->properties) ? &output : NULL;
	child_run_logged(&child, context->shell.log, &outcome);
	tree_adopt_orphans();
	if (outcome.ending != ENDING_EXIT)
		child_conclude(context, &outcome);
	else if (output.length > CHILD_OUTPUT_LIMIT)
		context_conclude(context, CODE_UNRESOLVED, 0,
				 "its output passes %d MiB, the limit for regular expressions",
				 CHILD_OUTPUT_LIMIT >> 20);
	else
		judge(context, &output, &outcome);
	buf_clear(&output);
}

static const char *name_of(const struct test *test)
{
	return ((const struct ctest_entry *)test->detail)->case_name;
}

/* A case that passed or skipped itself would have exited with 0, and CTest goes by its output. */
static void run_batch(const struct batch *batch)
{
	const struct ctest_entry *entry = batch->tests->detail;
	const struct ctest_properties *properties = &entry->kind->properties;

	gtest_run_batch(batch,
			&(struct gtest_batch){&entry->program, properties->folder, false, name_of});
	for (size_t i = 0; i < batch->count; i++) {
		struct result *result = &batch->results[i];
		struct error why = {0};

		if (result->code != CODE_PASS && result->code != CODE_UNSUPPORTED)
			continue;
		result->code =
			ctest_judge(properties, 0, result->output, strlen(result->output), &why);
		if (code_is_failure(result->code))
			result->code = CODE_SKIPPED;
		if (result->code == CODE_PASS || !result->reason) {
			free(result->reason);
			result->reason = result->code == CODE_PASS ? NULL : xstrdup(why.text);
		}
	}
}

const struct format ctest_format = {
	.name = "ctest", .prepare = prepare, .run = run, .run_batch = run_batch};
