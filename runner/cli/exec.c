/* `lull exec -- COMMAND...`: --deflake for a test of any other runner. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/exec_once.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "exec/interrupt.h"
#include "exec/spawn.h"
#include "format/relay.h"
#include "pool/pool.h"
#include "script/setting.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define AT(field) offsetof(struct exec_options, field)

struct exec_options {
	struct strlist command;
	struct plan plan;
	struct config config;
	struct pool_options pool;
	struct output_options output;
	bool once, paced; /* --clock */
};

static int set_cpus(const struct flag_use *use, struct error *err)
{
	return plan_set(use->field, "cpus", use->value, err);
}

static int set_clock(const struct flag_use *use, struct error *err)
{
	static const char *const clocks[] = {"corrected", "paced"};
	struct exec_options *options = use->field;
	int choice = flag_choose(use, clocks, COUNT_OF(clocks), err);

	options->once = true;
	options->paced = choice == 1;
	return choice;
}

static const struct flag flags[] = {
	{"--timing-sensitive", NULL, flag_on, AT(plan.timing_sensitive),
	 "reserve CPUs for the first run too"},
	{"--cpus", "N|all", set_cpus, AT(plan), "how many cores to reserve"},
	{"--timeout", "SECONDS", flag_seconds, AT(config.timeout_s),
	 "for each run, which then exits with 124"},
	{"--max-wait", "SECONDS", flag_seconds, AT(pool.max_wait_s),
	 "how long to wait for other load to pass"},
	{"--no-noise-correction", NULL, flag_on, AT(pool.test.no_correction),
	 "let no pass rest on subtracted delay"},
	{"--skip-sleeps", NULL, flag_on, AT(pool.test.skip_sleeps),
	 "move the clock ahead while all the command's threads only wait for a time"},
	{"--clock", "corrected|paced", set_clock, 0,
	 "run the command just once, on that clock and with lull's own streams"},
	{"--history", "FILE", flag_text, AT(output.reports.history), "add the result to a history"},
};

/* Says what the command's own output and status do not. */
static void explain(const struct relay *relay, const struct result *result)
{
	bool is_plain = result->code == CODE_PASS || !result->reason ||
			(relay->first.ending != ENDING_ERROR &&
			 strcmp(result->reason, relay->first.note.text) == 0);

	if (!is_plain)
		fprintf(stderr, "lull: %s: %s\n", code_name(result->code), result->reason);
	if (result->code != CODE_FLAKYPASS && result->attempt_count)
		fprintf(stderr, "lull: the output of that run follows\n%s",
			result->attempts->output);
}

/* Returns an exit status, or minus the signal to die of. */
static int conclude(const struct exec_options *options, const struct relay *relay,
		    const struct run_record *run)
{
	const struct result *result = run->results;
	const struct outcome *first = &relay->first;
	bool has_run = first->ending == ENDING_EXIT || first->ending == ENDING_SIGNAL;
	struct error err;

	if (interrupt_signal())
		return -interrupt_signal();
	explain(relay, result);
	if (reports_write(&options->output.reports, run, &err) < 0)
		return complain("%s", err.text);
	bool fails = result_fails(result, options->output.reports.strictness);

	if (result->code == CODE_TIMEOUT)
		return STATUS_OVERRAN;
	if (!fails && result->code == CODE_UNSUPPORTED && !has_run)
		return options->output.skip_code ? (int)options->output.skip_code : STATUS_NOT_RUN;
	if (!fails && result->code == CODE_INCONCLUSIVE)
		return (int)options->output.skip_code;
	if (!fails && (result->code == CODE_PASS || result->code == CODE_FLAKYPASS))
		return STATUS_OK;
	if (!has_run || !first->status)
		return STATUS_NOT_RUN;
	return first->ending == ENDING_SIGNAL ? -first->status : first->status;
}

static int run_command(struct exec_options *options, struct relay *relay)
{
	struct suite suite = {.name = "exec", .source_root = "/", .exec_root = "/"};
	char *name = arguments_join(&options->command); /* a history tells tests apart by it */
	struct test test = {
		.config = &options->config, .format = &relay_format, .path = name, .detail = relay};
	struct console *console = console_new(&(struct console_options){
		.measure = true, .quiet = true, .no_results = true, .no_progress_bar = true});
	struct printer out = {.discards = true};
	struct run_record run = {0};
	struct error err;

	options->config.suite = &suite;
	int status = pool_run(&test, 1, &options->pool, console, &out, &run, &err) < 0
			     ? complain("%s", err.text)
			     : conclude(options, relay, &run);

	printer_finish(&out);
	run_record_clear(&run);
	console_free(console);
	options->config.suite = NULL;
	free(name);
	return status;
}

/* Leaves no core file of lull's over the command's. */
static int die_of(int number)
{
	sigset_t all;

	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	signal(number, SIG_DFL);
	sigfillset(&all);
	sigprocmask(SIG_UNBLOCK, &all, NULL);
	raise(number);
	return 128 + number;
}

static int relay_command(struct exec_options *options)
{
	struct error err;

	if (!options->command.count)
		return complain("name a command: lull exec [FLAG...] -- COMMAND...");
	if (options->once && (options->plan.cpus || options->plan.timing_sensitive ||
			      options->output.reports.history || options->pool.test.no_correction))
		return complain("--clock only runs the command; it goes with no other flag than "
				"--timeout and --skip-sleeps");
	if (options->once)
		return exec_once(&options->command,
				 (struct clock_settings){.extends = true,
							 .skips = options->pool.test.skip_sleeps,
							 .paced = options->paced},
				 options->config.timeout_s);
	if (reports_check(&options->output.reports, &err) < 0)
		return complain("%s", err.text);

	struct relay *relay = relay_new(&options->command, &options->plan, &err);

	if (!relay)
		return complain("%s", err.text);
	relay->skip_code = (int)options->output.skip_code;
	for (char **entry = environ; *entry; entry++)
		strlist_add(&options->config.environment, *entry);
	int status = run_command(options, relay);

	relay_free(relay);
	return status;
}

int command_exec(int argc, char **argv)
{
	struct exec_options options = {.pool = {.test.deflake = true, .jobs = 1, .max_wait_s = -1}};
	struct flag_group groups[] = {FLAG_GROUP("Timing", flags, &options),
				      output_strictness_flags(&options.output)};
	struct syntax syntax = {
		"usage: lull exec [FLAG...] -- COMMAND...\n\n"
		"Runs a test for another runner, and exits as it did. A failure is excused if an\n"
		"experiment on the corrected clock shows that delay alone caused it.",
		groups, COUNT_OF(groups), true};
	int status = STATUS_OK;

	if (flags_parse(&syntax, argc, argv, &options.command, &status))
		status = relay_command(&options);
	strlist_clear(&options.command);
	strlist_clear(&options.config.environment);
	return status < 0 ? die_of(-status) : status;
}
