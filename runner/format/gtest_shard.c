/* GoogleTest as lit runs it: a test is a shard of a program, and its cases replace it in the
 * summary and the reports. */
#include "base/file.h"
#include "format/child.h"
#include "format/gtest.h"
#include "pool/cases.h"
#include "suite/host.h"
#include "suite/test_list.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	LARGEST_SHARD = 512
};

/* lit retries no shard. */
static int prepare(const struct context *context, struct setup *setup, struct error *err)
{
	setup->plan.retries = 0;
	return gtest_prepare(context, setup, err);
}

/* With `may_inherit`, a value in lull's own environment overrides the number, as in lit. */
static void set_variable(struct context *context, const char *name, size_t number, bool may_inherit)
{
	const char *own = may_inherit ? getenv(name) : NULL;
	char *value = own ? xstrdup(own) : xasprintf("%zu", number);

	env_set(&context->shell.env, name, value);
	buf_printf(context->shell.log, "%s=%s ", name, value);
	free(value);
}

static char *describe_case(const struct gtest_program *program, const struct reported_case *entry)
{
	struct strlist argv = {0};
	struct buf text = {0};

	strlist_add_all(&argv, &program->argv);
	strlist_adopt(&argv, xasprintf("--gtest_filter=%s", entry->name));
	child_describe(&text, &argv);
	buf_add_text(&text, entry->code == CODE_FAIL ? entry->failures : "it did not complete\n");
	strlist_clear(&argv);
	return buf_detach(&text);
}

/* Returns the first case that failed, or NULL. */
static const char *add_cases(struct context *context, const struct gtest_report *report)
{
	const struct gtest_member *shard = context->test->detail;
	const struct gtest_program *program = shard->program;
	/* Without sharding, lit drops the program's name and its folder's. */
	char *above = path_folder(program->path), *top = path_folder(above);
	const char *folder = shard->shard_count ? program->path : top, *failed = NULL;
	size_t skip = !shard->shard_count && !strchr(above, '/') ? strlen("./") : 0;

	cases_add(context->result, xstrdup(""), CODE_EXCLUDED);
	for (size_t i = 0; i < report->count; i++) {
		const struct reported_case *entry = &report->cases[i];
		char *path = gtest_case_path(folder, entry->name);
		struct part *part = cases_add(context->result, xstrdup(path + skip), entry->code);

		part->elapsed_s = entry->elapsed_s;
		if (code_is_failure(entry->code)) {
			part->output = describe_case(program, entry);
			buf_printf(context->shell.log, "\n%s", part->output);
		}
		if (entry->code == CODE_FAIL && !failed)
			failed = entry->name;
		free(path);
	}
	free(top);
	free(above);
	return failed;
}

static void run(struct context *context, void *unused __attribute__((unused)))
{
	const struct gtest_member *shard = context->test->detail;
	struct gtest_report report = {0};
	struct outcome outcome;

	cases_forget(context->result);
	buf_add_text(context->shell.log, "Environment: ");
	set_variable(context, "GTEST_SHUFFLE", shard->shuffles, false);
	if (shard->shard_count) {
		set_variable(context, "GTEST_TOTAL_SHARDS", shard->shard_count, true);
		set_variable(context, "GTEST_SHARD_INDEX", shard->index, true);
	}
	context->shell.log->data[context->shell.log->length - 1] = '\n';
	bool is_reported = gtest_try(context, &shard->program->argv, &report, &outcome);
	const char *failed = is_reported ? add_cases(context, &report) : NULL;

	if (is_reported && shard->shuffles)
		buf_printf(context->shell.log, "GTEST_RANDOM_SEED=%lld\n", report.seed);
	if (!child_succeeded(&outcome))
		child_conclude(context, &outcome);
	if (failed && context->result->code == CODE_FAIL)
		context_conclude(context, CODE_FAIL, 0, "%s failed", failed);
	else if (!is_reported && child_succeeded(&outcome))
		context_conclude(context, CODE_FAIL, 0, "the program wrote no JSON report");
	gtest_report_clear(&report);
}

/* The size is halved until every core has a shard. */
static size_t count_shards(size_t cases)
{
	size_t size = LARGEST_SHARD, cores = host_cpu_count();

	while (howmany(cases, size) < cores && size > 1)
		size /= 2;
	return howmany(cases, size);
}

int gtest_add_shards(const struct site *site, struct gtest_program *program, struct error *err)
{
	static const struct format shard_format = {.prepare = prepare, .run = run};
	const struct suite_options *options = site->catalog->options;
	size_t count = options->no_gtest_sharding ? 1 : count_shards(program->names.count);
	int rc = 0;

	program->members = xcalloc(count, sizeof(*program->members));
	for (size_t i = 0; rc == 0 && i < count; i++) {
		char *path = options->no_gtest_sharding
				     ? xstrdup(program->path)
				     : xasprintf("%s/%zu/%zu", program->path, i, count);

		program->members[i] =
			(struct gtest_member){.program = program,
					      .index = i,
					      .shard_count = options->no_gtest_sharding ? 0 : count,
					      .shuffles = options->shuffles};
		rc = test_list_add(site->catalog, site->settings,
				   (struct test){.format = &shard_format,
						 .path = path,
						 .file = program->file,
						 .detail = &program->members[i]},
				   err);
	}
	return rc;
}
