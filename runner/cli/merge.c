/* lull merge: results from `-o`, combined and reported as one run. */
#include "record/merge.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "console/comparison.h"

#include <stdio.h>
#include <stdlib.h>

static int read_all(const struct strlist *paths, struct run_record *run, struct error *err)
{
	struct merge_part *parts = xcalloc(paths->count, sizeof(*parts));
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < paths->count; i++) {
		parts[i].name = paths->items[i];
		rc = output_read(parts[i].name, &parts[i].run, err);
	}
	if (rc == 0)
		rc = merge_runs(parts, paths->count, run, err);
	for (size_t i = 0; i < paths->count; i++)
		run_record_clear(&parts[i].run);
	free(parts);
	return rc;
}

/* False when stdout failed. */
static bool show(const struct run_record *run, struct console_options options)
{
	struct buf out = {0};
	size_t ran = 0;

	options.no_progress_bar = true;

	struct console *console = console_new(&options);

	for (size_t i = 0; i < run->count; i++)
		ran += result_ran(&run->results[i]) || result_was_stopped(&run->results[i]);
	console_begin(console, &out, ran, run->count, run->jobs);
	for (size_t i = 0; i < run->count; i++) {
		if (result_ran(&run->results[i]) || result_was_stopped(&run->results[i]))
			console_result(console, &out, &run->results[i]);
		fputs(buf_text(&out), stdout);
		buf_truncate(&out, 0);
	}
	console_summary(console, &out, run);
	if (!options.quiet)
		comparison_add(&out, run);
	fputs(buf_text(&out), stdout);
	console_free(console);
	buf_clear(&out);
	return fflush(stdout) == 0 && !ferror(stdout);
}

static int merge(const struct strlist *paths, const struct output_options *options)
{
	struct run_record run = {0};
	struct error err;
	int status;

	if (!paths->count)
		return complain("name the results to merge: lull merge RESULT.json...");
	if (reports_check(&options->reports, &err) < 0 || read_all(paths, &run, &err) < 0) {
		status = complain("%s", err.text);
	} else {
		/* The reports come first, so that a closed stdout does not lose them. */
		status = output_finish(options, &run);
		if (!show(&run, options->console))
			status = complain("cannot write to stdout");
	}
	run_record_clear(&run);
	return status;
}

int command_merge(int argc, char **argv)
{
	struct output_options options = {0};
	const struct flag_group groups[] = {
		output_report_flags(&options),
		output_console_flags(&options),
		output_strictness_flags(&options),
	};
	const struct syntax syntax = {
		.usage = "usage: lull merge [options] RESULT.json...\n\n"
			 "Combines the shards of a run, or writes other reports from one result.\n"
			 "The exit status is that of the whole run.",
		.groups = groups,
		.group_count = COUNT_OF(groups),
	};
	struct strlist paths = {0};
	int status;

	if (flags_parse(&syntax, argc, argv, &paths, &status))
		status = merge(&paths, &options);
	strlist_clear(&paths);
	return status;
}
