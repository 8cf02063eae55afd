/* `lull measure`: one step from the command line, run as a suite of one test. */
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/complain.h"
#include "cli/output.h"
#include "exec/interrupt.h"
#include "run/pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

struct measure_options {
	struct step step;
	struct plan plan;
	struct pool_options pool;
	struct output_options output;
	struct config config;
	const char *name;
};

/* A flag's name is its directive's. */
static int set_step(const struct flag_use *use, struct error *err)
{
	return step_set(use->field, use->name + 2, use->value, 0, err);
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
	{"--expect", "CLAIM", set_step, AT(step), "such as 'wall < 20ms'; may be repeated"},
	{"--baseline", "COMMAND", set_step, AT(step),
	 "run this command line in turn with it, for 'wall <= 1.05 x baseline'"},
	{"--validate", "CLAIM", set_step, AT(step), "drop and replace the samples that break this"},
	{"--repeat", "N|MIN..MAX", set_step, AT(step), "processes in a round (default: 10..100)"},
	{"--warmup", "N", set_step, AT(step), "unmeasured runs before a round (default: 1)"},
	{"--trim", "HOW", set_step, AT(step), "such as 'both 20%' or none (default: worst 10%)"},
	{"--samples", "SOURCE", set_step, AT(step),
	 "read samples by '/regex/ unit', google-benchmark or 'perf-brstack FROM-TO'"},
	{"--snippet", "ASSEMBLY", add_snippet_line, AT(step.snippet),
	 "measure these instructions instead of a command; may be repeated"},
	{"--timing-sensitive", NULL, flag_on, AT(plan.timing_sensitive),
	 "the command judges its own timing by its exit status"},
	{"--cpus", "N|all", set_plan, AT(plan), "the cores to reserve"},
	{"--lock", "NAME", set_plan, AT(plan), "never overlap with another test of this lock"},
	{"--name", "NAME", flag_text, AT(name), "its name in reports (default: the command)"},
	{"--timeout", "SECONDS", flag_seconds, AT(config.timeout_s), "give up after this long"},
	{"--no-noise-correction", NULL, flag_on, AT(pool.test.no_correction),
	 "let no pass rest on subtracted delay"},
	{"--max-wait", "SECONDS", flag_seconds, AT(pool.max_wait_s),
	 "how long to wait for other load to pass"},
};

static char *command_line(const struct strlist *words)
{
	struct buf line = {0};

	for (size_t i = 0; i < words->count; i++) {
		if (i)
			buf_add_char(&line, ' ');
		text_add_quoted(&line, words->items[i]);
	}
	return buf_detach(&line);
}

static int make_action(struct measure_options *options, const struct strlist *words,
		       struct action *action, struct error *err)
{
	struct step *step = &options->step;

	if (!words->count == !step->snippet)
		return error_set(err, "give a command after --, or --snippet, but not both");
	if (words->count)
		step->command = command_line(words);
	if (options->plan.timing_sensitive && step->command && !step->expectation_count) {
		action->command = step->command;
		return 0;
	}
	if (!step->expectation_count)
		return error_set(err, "say what to expect, such as --expect 'wall < 20ms'");
	action->step = step;
	return step_check(step, err);
}

static int run_test(struct measure_options *options, struct suite *suite)
{
	const struct step *step = &options->step;
	const char *name = options->name ? options->name : step->command;
	struct test test = {.config = &options->config,
			    .path = (char *)(name ? name : step->snippet)};
	struct console *console = console_new(&options->output.console);
	struct run_record run = {0};
	struct outlet out = {0};
	struct error err;

	options->config.suite = suite;
	for (char **entry = environ; *entry; entry++)
		strlist_add(&options->config.environment, *entry);
	options->pool.test.plan = &options->plan;
	options->pool.strictness = options->output.reports.strictness;
	int status = pool_run(&test, 1, &options->pool, console, &out, &run, &err) < 0
			     ? complain("%s", err.text)
			     : output_finish(&options->output, &run);

	if (outlet_finish(&out) < 0)
		status = MAX(status, STATUS_FAILED);
	run_record_clear(&run);
	console_free(console);
	strlist_clear(&options->config.environment);
	return interrupt_signal() ? 128 + interrupt_signal() : status;
}

/* Only a snippet leaves files, which go into a private folder. */
static int run_in_place(struct measure_options *options)
{
	const char *temporary = getenv("TMPDIR");
	char *scratch = path_join(temporary && *temporary ? temporary : "/tmp", "lull-XXXXXX");
	char *here = getcwd(NULL, 0);
	struct suite suite = {"measure", here, here, here};
	int status;

	if (!here || (options->step.snippet && !(suite.output_root = mkdtemp(scratch))))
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
	struct syntax syntax = {"usage: lull measure [options] -- COMMAND...\n\n"
				"Repeats a command and judges it, without a suite.",
				groups, COUNT_OF(groups), .command_follows = true};
	struct strlist words = {0};
	struct action action = {0};
	struct error err;
	int status;

	step_init(&options.step);
	options.plan.actions = &action;
	options.plan.action_count = 1;
	if (flags_parse(&syntax, argc, argv, &words, &status)) {
		bool ready = make_action(&options, &words, &action, &err) == 0 &&
			     reports_check(&options.output.reports, &err) == 0;

		status = ready ? run_in_place(&options) : complain("%s", err.text);
	}
	strlist_clear(&options.plan.locks);
	strlist_clear(&words);
	step_clear(&options.step);
	return status;
}
