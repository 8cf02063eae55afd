/* `lull measure`: steps from the command line, run as a suite of one test. */
#include "base/file.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/measure_plan.h"
#include "cli/output.h"
#include "console/explain.h"
#include "console/ranking.h"
#include "exec/interrupt.h"
#include "pool/pool.h"
#include "script/setting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct measure_options {
	struct request request;
	struct plan plan;
	struct pool_options pool;
	struct output_options output;
	struct config config;
	const char *name;
};

/* A flag's name is its directive's. A mistake shows here, unless a scan's variable hides it. */
static int set_step(const struct flag_use *use, struct error *err)
{
	struct request *request = use->field;
	struct step checked;

	step_init(&checked);
	int rc = strstr(use->value, "%{") ? 0
					  : step_set(&checked, use->name + 2, use->value, 0, err);

	step_clear(&checked);
	request->expects |= strcmp(use->name, "--expect") == 0;
	strlist_add(&request->settings, use->name + 2);
	strlist_add(&request->settings, use->value);
	return rc;
}

static int add_command(const struct flag_use *use, struct error *err)
{
	return *text_skip_space(use->value) ? flag_append(use, err)
					    : error_set(err, "the command is missing");
}

static int set_scan(const struct flag_use *use, struct error *err)
{
	struct scan *scan = use->field;

	return scan->variable ? error_set(err, "a scan has one variable")
			      : scan_parse(scan, use->value, err);
}

static int set_plan(const struct flag_use *use, struct error *err)
{
	return plan_set(use->field, use->name + 2, use->value, err);
}

static int add_snippet_line(const struct flag_use *use, struct error *err)
{
	char **snippet = use->field, *old = *snippet;

	(void)err;
	*snippet = xasprintf("%s%s%s", old ? old : "", old ? "\n" : "", use->value);
	free(old);
	return 0;
}

#define AT(field) offsetof(struct measure_options, field)

static const struct flag measure_flags[] = {
	{"--expect", "BOUND", set_step, AT(request), "such as 'wall < 20ms'; may be repeated"},
	{"-c, --command", "COMMAND", add_command, AT(request.commands),
	 "a command line to measure; several are ranked"},
	{"--baseline", "COMMAND", add_command, AT(request.baselines),
	 "run this command line in turn with it, for 'wall <= 1.05 x baseline'; may be repeated"},
	{"--metric", "NAME", flag_append, AT(request.metrics),
	 "measure this too, such as sim-instructions; may be repeated"},
	{"--for", "'n = 1 2 4'", set_scan, AT(request.scan), "repeat it with each value for %{n}"},
	{"--prepare", "COMMAND", set_step, AT(request), "run this before each launch, untimed"},
	{"--cleanup", "COMMAND", set_step, AT(request), "run this after each launch, untimed"},
	{"--service", "COMMAND", set_step, AT(request), "keep this server up meanwhile"},
	{"--ready", "COMMAND", set_step, AT(request), "wait until this finds the server up"},
	{"--profile-failures", "DIR", flag_folder, AT(pool.test.profile_folder),
	 "profile a failed comparison with perf, and name the functions that grew"},
	{"--validate", "BOUND", set_step, AT(request),
	 "drop and replace the samples that break this"},
	{"--repeat", "N|MIN..MAX", set_step, AT(request),
	 "processes in a round (default: 10..100)"},
	{"--warmup", "N", set_step, AT(request), "unmeasured runs before a round (default: 1)"},
	{"--trim", "HOW", set_step, AT(request), "such as 'both 20%' or none (default: worst 10%)"},
	{"--samples", "SOURCE", set_step, AT(request),
	 "read samples by '/regex/ unit', google-benchmark or 'perf-brstack FROM-TO'"},
	{"--snippet", "ASSEMBLY", add_snippet_line, AT(request.snippet),
	 "measure these instructions instead of a command; may be repeated"},
	{"--timing-sensitive", NULL, flag_on, AT(plan.timing_sensitive),
	 "the command judges its own timing by its exit status"},
	{"--cpus", "N|all", flag_text, AT(request.cpus), "the cores to reserve"},
	{"--lock", "NAME", set_plan, AT(plan), "never overlap with another test of this lock"},
	{"--name", "NAME", flag_text, AT(name), "its name in reports (default: the command)"},
	{"--timeout", "SECONDS", flag_seconds, AT(config.timeout_s), "give up after this long"},
	{"--no-noise-correction", NULL, flag_on, AT(pool.test.no_correction),
	 "let no pass rest on subtracted delay"},
	{"--max-wait", "SECONDS", flag_seconds, AT(pool.max_wait_s),
	 "how long to wait for other load to pass"},
};

/* `lull measure 'gzip x' 'xz x'` names two commands, since no program is called 'gzip x'. */
static void add_operands(struct request *request, const struct strlist *words, bool after_dashes)
{
	struct strlist *commands = &request->commands;

	if (words->count && !after_dashes && strchr(words->items[0], ' ') &&
	    access(words->items[0], F_OK) < 0)
		strlist_add_all(commands, words);
	else if (words->count)
		strlist_adopt(commands, arguments_join(words));
}

static void show_figures(const struct result *result, struct buf *out)
{
	struct result remarks = {.code = CODE_PASS, .warnings = result->warnings};

	ranking_add(out, result);
	explain_briefly(out, &remarks);
}

static int run_test(struct measure_options *options, struct suite *suite)
{
	const struct request *request = &options->request;
	const char *name = options->name ?: request->snippet ?: request->commands.items[0];
	bool tabulates =
		!request->expects && options->plan.actions->step && !options->output.console.quiet;
	struct test test = {.config = &options->config, .path = (char *)name};
	struct console_options shown = options->output.console;

	shown.tabulated = tabulates;
	struct console *console = console_new(&shown);
	struct run_record run = {0};
	struct printer out = {0};
	struct error err;

	options->config.suite = suite;
	for (char **entry = environ; *entry; entry++)
		strlist_add(&options->config.environment, *entry);
	options->pool.test.plan = &options->plan;
	options->pool.strictness = options->output.reports.strictness;
	int status = pool_run(&test, 1, &options->pool, console, &out, &run, &err) < 0
			     ? complain("%s", err.text)
			     : output_finish(&options->output, &run);

	if (tabulates && run.count && run.results->code == CODE_PASS)
		show_figures(run.results, &out.text);
	if (printer_finish(&out) < 0)
		status = MAX(status, STATUS_FAILED);
	run_record_clear(&run);
	console_free(console);
	strlist_clear(&options->config.environment);
	return interrupt_signal() ? 128 + interrupt_signal() : status;
}

static bool leaves_files(const struct measure_options *options)
{
	const struct step *step = options->plan.actions->step;
	bool simulates = false;

	for (size_t i = 0; step && i < step->expectation_count; i++)
		simulates |= strcmp(step->expectations[i].metric, SIMULATED_METRIC) == 0;
	return step &&
	       (simulates || step->snippet || step->growth_count || step->fixtures.services.count);
}

/* Its own files go into a private folder. */
static int run_in_place(struct measure_options *options)
{
	const char *temporary = getenv("TMPDIR");
	char *scratch = path_join(temporary && *temporary ? temporary : "/tmp", "lull-XXXXXX");
	char *here = getcwd(NULL, 0);
	struct suite suite = {"measure", here, here, here};
	int status;

	if (!here || (leaves_files(options) && !(suite.output_root = mkdtemp(scratch))))
		status = complain("cannot use the folder %s: %m", here ? scratch : ".");
	else
		status = run_test(options, &suite);
	if (suite.output_root == scratch)
		path_remove(scratch, &(struct error){0});
	free(scratch);
	free(here);
	return status;
}

int command_measure(int argc, char **argv)
{
	struct measure_options options = {.plan.retries = -1,
					  .pool.max_wait_s = -1,
					  .output.console.measure = true,
					  .config.pipefail = true};
	struct flag_group groups[] = {FLAG_GROUP("Measurement", measure_flags, &options),
				      output_console_flags(&options.output),
				      output_report_flags(&options.output),
				      output_strictness_flags(&options.output)};
	struct syntax syntax = {"usage: lull measure [options] -- COMMAND...\n"
				"       lull measure [options] 'COMMAND LINE'...\n\n"
				"Repeats commands, without a suite. With --expect it judges them; "
				"without,\nit shows their figures and ranks them.",
				groups, COUNT_OF(groups), .command_follows = true};
	struct strlist words = {0};
	struct error err;
	int status;

	if (flags_parse(&syntax, argc, argv, &words, &status)) {
		add_operands(&options.request, &words,
			     strcmp(argv[argc - 1 - (int)words.count], "--") == 0);
		bool ready = request_make_plan(&options.request, &options.plan, &err) == 0 &&
			     reports_check(&options.output.reports, &err) == 0;

		status = ready ? run_in_place(&options) : complain("%s", err.text);
	}
	plan_clear(&options.plan);
	strlist_clear(&words);
	request_clear(&options.request);
	free(options.pool.test.profile_folder);
	return status;
}
