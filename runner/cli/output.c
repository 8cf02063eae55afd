#include "cli/output.h"

#include "base/text.h"
#include "cli/bisect.h"
#include "cli/commands.h"
#include "record/json_read.h"

#define CONSOLE(field) offsetof(struct console_options, field)
#define REPORT(field) offsetof(struct report_options, field)

static const char *const levels[] = {"off", "failed", "all"};

/* As in lit, a test whose output is shown gets its result line too, and the other way round. */
static int set_test_output(const struct flag_use *use, struct error *err)
{
	struct console_options *console = use->field;
	int level = flag_choose(use, levels, COUNT_OF(levels), err);

	console->output = level;
	if (level > SHOW_NO_OUTPUT)
		console->no_results = false;
	if (level == SHOW_ALL_OUTPUT)
		console->failures_only = false;
	return level;
}

static int set_result_lines(const struct flag_use *use, struct error *err)
{
	struct console_options *console = use->field;
	int level = flag_choose(use, levels, COUNT_OF(levels), err);

	console->no_results = level == SHOW_NO_OUTPUT;
	console->failures_only = level == SHOW_FAILED_OUTPUT;
	if ((int)console->output > level)
		console->output = level;
	return level;
}

static int set_verbose(const struct flag_use *use, struct error *err)
{
	return set_test_output(&(struct flag_use){use->field, use->name, "failed"}, err);
}

static int set_show_all(const struct flag_use *use, struct error *err)
{
	return set_test_output(&(struct flag_use){use->field, use->name, "all"}, err);
}

static const struct flag console_flags[] = {
	{"-q, --quiet", NULL, flag_on, CONSOLE(quiet), "show only failures"},
	{"-s, --succinct", NULL, flag_on, CONSOLE(succinct),
	 "show progress, and a line only for failures"},
	{"-v, --verbose, --echo-all-commands", NULL, set_verbose, 0,
	 "show the commands and output of failed tests"},
	{"-a, --show-all", NULL, set_show_all, 0, "show the commands and output of all tests"},
	{"--test-output", "WHOSE", set_test_output, 0,
	 "show commands and output: off (default), failed or all"},
	{"--print-result-after", "WHOSE", set_result_lines, 0,
	 "show a line after a test: off, failed or all (default)"},
	{"--progress-bar", NULL, flag_off, CONSOLE(no_progress_bar),
	 "show a progress bar on a terminal (default)"},
	{"--no-progress-bar", NULL, flag_on, CONSOLE(no_progress_bar), "show none"},
	{"--terse-summary", NULL, flag_on, CONSOLE(terse_summary),
	 "count only failures in the summary"},
	{"--no-terse-summary", NULL, flag_off, CONSOLE(terse_summary), "count all (default)"},
	{"-r, --relative-paths", NULL, flag_on, CONSOLE(relative_paths),
	 "name tests by their path from the working directory"},
	{"--suggest-bounds", NULL, flag_on, CONSOLE(suggest_bounds),
	 "propose EXPECT lines from what was measured"},
	{"--show-samples", NULL, flag_on, CONSOLE(show_samples),
	 "show every sample with its evidence and its fate"},
	{"--show-excluded", NULL, flag_on, CONSOLE(listed[CODE_EXCLUDED]),
	 "name the EXCLUDED tests in the summary"},
	{"--show-skipped", NULL, flag_on, CONSOLE(listed[CODE_SKIPPED]), "the same for SKIPPED"},
	{"--show-unsupported", NULL, flag_on, CONSOLE(listed[CODE_UNSUPPORTED]),
	 "the same for UNSUPPORTED"},
	{"--show-pass", NULL, flag_on, CONSOLE(listed[CODE_PASS]), "the same for PASS"},
	{"--show-flakypass", NULL, flag_on, CONSOLE(listed[CODE_FLAKYPASS]),
	 "the same for FLAKYPASS"},
	{"--show-xfail", NULL, flag_on, CONSOLE(listed[CODE_XFAIL]), "the same for XFAIL"},
	{"--show-xpass", NULL, flag_on, CONSOLE(listed[CODE_XPASS]), "the same for XPASS"},
	{"--time-tests", NULL, flag_on, CONSOLE(time_tests),
	 "show the slowest tests and a histogram of times"},
};

static const struct flag report_flags[] = {
	{"-o, --output", "FILE", flag_text, REPORT(json), "write the results as JSON"},
	{"--junit, --xunit-xml-output", "FILE", flag_text, REPORT(junit), "write JUnit XML"},
	{"--junit-properties", NULL, flag_on, REPORT(junit_properties),
	 "give each JUnit case its measurements as properties"},
	{"--junit-file", NULL, flag_on, REPORT(junit_file),
	 "give each JUnit case a file attribute"},
	{"--html", "FILE", flag_text, REPORT(html), "write a self-contained web page"},
	{"--markdown", "FILE", flag_text, REPORT(markdown),
	 "add a summary in Markdown to the file"},
	{"--csv", "FILE", flag_text, REPORT(csv), "write the figures as CSV"},
	{"--benchmark-json", "FILE", flag_text, REPORT(benchmark),
	 "write the measurements for github-action-benchmark"},
	{"--time-trace-output", "FILE", flag_text, REPORT(trace),
	 "write a timeline in Chrome's trace format"},
	{"--history", "FILE", flag_text, REPORT(history),
	 "add the results to a history, and show trends from it"},
	{"--report-failures-only", NULL, flag_on, REPORT(failures_only),
	 "leave all but failures out of the reports"},
	{"--use-unique-output-file-name", NULL, flag_on, REPORT(unique_names),
	 "put a unique part into each report's name, so that none is replaced"},
	{"--resultdb-output", "FILE", flag_text, REPORT(resultdb),
	 "write JSON for LUCI's ResultDB"},
};

static const char *const pass_or_fail[] = {"pass", "fail"};

static int set_inconclusive(const struct flag_use *use, struct error *err)
{
	struct output_options *options = use->field;
	int choice = flag_choose(use, pass_or_fail, COUNT_OF(pass_or_fail), err);

	options->console.strictness.inconclusive = choice ? UNDECIDED_FAILS : UNDECIDED_PASSES;
	options->reports.strictness = options->console.strictness;
	return choice;
}

static int set_flaky(const struct flag_use *use, struct error *err)
{
	struct output_options *options = use->field;
	int choice = flag_choose(use, pass_or_fail, COUNT_OF(pass_or_fail), err);

	options->console.strictness.flaky_fails = choice;
	options->reports.strictness = options->console.strictness;
	return choice;
}

static int set_skip_code(const struct flag_use *use, struct error *err)
{
	long status;

	if (!text_to_long(use->value, 0, 255, &status))
		return error_set(err, "expected an exit status from 0 to 255, not '%s'",
				 use->value);
	*(unsigned *)use->field = (unsigned)status;
	return 0;
}

static const struct flag strictness_flags[] = {
	{"--inconclusive", "pass|fail", set_inconclusive, 0,
	 "whether an INCONCLUSIVE test fails the run (default: by its best estimate)"},
	{"--flaky", "pass|fail", set_flaky, 0, "the same for FLAKYPASS (default: pass)"},
	{"--skip-code", "N", set_skip_code, offsetof(struct output_options, skip_code),
	 "exit with N when every test is skipped: 77 for Automake"},
	{"--bisect", NULL, flag_bisect, 0,
	 "exit as `git bisect run` needs: only a measurement blames a commit"},
};

struct flag_group output_console_flags(struct output_options *options)
{
	return FLAG_GROUP("Console", console_flags, &options->console);
}

struct flag_group output_report_flags(struct output_options *options)
{
	return FLAG_GROUP("Reports", report_flags, &options->reports);
}

struct flag_group output_strictness_flags(struct output_options *options)
{
	return FLAG_GROUP("Exit status", strictness_flags, options);
}

int output_read(const char *path, struct run_record *run, struct error *err)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return error_errno(err, "cannot read %s", path);
	int rc = json_read(file, path, run, err);

	fclose(file);
	return rc;
}

int output_finish(const struct output_options *options, const struct run_record *run)
{
	struct error err;

	if (reports_write(&options->reports, run, &err) < 0)
		return complain("%s", err.text);
	bisect_note_run(run);
	if (run_record_fails(run, options->reports.strictness))
		return STATUS_FAILED;
	for (size_t i = 0; i < run->count; i++)
		if (result_standing(&run->results[i], options->reports.strictness) ==
		    STANDING_PASSED)
			return STATUS_OK;
	return (int)options->skip_code;
}
