/* `lull diff`: two stored results, side by side. */
#include "cli/commands.h"
#include "cli/output.h"
#include "compare/difference.h"
#include "compare/gate.h"
#include "console/comparison.h"

#include <stdio.h>
#include <stdlib.h>

struct diff_options {
	double slowdown;
	struct output_options output;
};

static const struct flag diff_flags[] = {
	{"--max-slowdown", "PERCENT", flag_slowdown, offsetof(struct diff_options, slowdown),
	 "fail on a figure that is clearly worse by more than this, such as 10%"},
};

static char *name_of(const char *path, const struct run_record *run)
{
	return run->revision ? xasprintf("%s (%.12s)", path, run->revision) : xstrdup(path);
}

static int show(const struct diff_options *options, struct run_record *run,
		const struct run_record *old, char *const paths[2])
{
	struct buf out = {0};

	if (!difference_is_fair(run, old)) {
		if (isfinite(options->slowdown))
			return complain("%s and %s come from different kinds of machine, so "
					"--max-slowdown cannot judge them; leave it out, or use "
					"`lull compare`",
					paths[0], paths[1]);
		fputs("lull: warning: the results come from different kinds of machine\n", stderr);
	}
	free(run->comparison.old_name);
	free(run->comparison.new_name);
	strlist_clear(&run->comparison.gone_tests);
	run->comparison =
		(struct comparison){name_of(paths[0], old), name_of(paths[1], run), .stored = true};
	difference_take(run, old, options->slowdown);
	const char *lack = isfinite(options->slowdown) ? gate_check_compared(run) : NULL;
	int status = output_finish(&options->output, run);

	comparison_add(&out, run);
	if (lack)
		buf_printf(&out, "\nUNRESOLVED: %s\n", lack);
	if (fputs(buf_text(&out), stdout) < 0 || fflush(stdout) != 0)
		status = complain("cannot write to stdout");
	buf_clear(&out);
	return status;
}

static int diff(const struct diff_options *options, const struct strlist *paths)
{
	struct run_record old = {0}, run = {0};
	struct error err;

	if (paths->count != 2)
		return complain("name two results that -o wrote: lull diff OLD.json NEW.json");
	if (options->output.reports.history)
		return complain("--history takes runs, and a difference is none");
	int status = reports_check(&options->output.reports, &err) < 0 ||
				     output_read(paths->items[0], &old, &err) < 0 ||
				     output_read(paths->items[1], &run, &err) < 0
			     ? complain("%s", err.text)
			     : show(options, &run, &old, paths->items);

	run_record_clear(&old);
	run_record_clear(&run);
	return status;
}

int command_diff(int argc, char **argv)
{
	struct diff_options options = {.slowdown = INFINITY};
	const struct flag_group groups[] = {FLAG_GROUP("Comparison", diff_flags, &options),
					    output_report_flags(&options.output),
					    output_strictness_flags(&options.output)};
	const struct syntax syntax = {
		"usage: lull diff [options] OLD.json NEW.json\n\n"
		"Sets two stored results side by side. They were not interleaved, so\n"
		"prefer `lull compare` for a gate.",
		groups, COUNT_OF(groups), false};
	struct strlist paths = {0};
	int status;

	if (flags_parse(&syntax, argc, argv, &paths, &status))
		status = diff(&options, &paths);
	strlist_clear(&paths);
	return status;
}
