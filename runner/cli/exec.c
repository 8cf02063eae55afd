/* `lull exec -- COMMAND...`: --deflake for a test of any other runner. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/complain.h"
#include "cli/flags.h"
#include "exec/interrupt.h"
#include "exec/spawn.h"
#include "format/relay.h"
#include "pool/pool.h"
#include "script/setting.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define AT(field) offsetof(struct exec_options, field)

struct exec_options {
	struct strlist command;
	struct plan plan;
	struct config config;
	struct pool_options pool;
	long skip_code; /* 0: the last failure's status */
};

static int set_cpus(const struct flag_use *use, struct error *err)
{
	return plan_set(use->field, "cpus", use->value, err);
}

static int set_skip_code(const struct flag_use *use, struct error *err)
{
	return text_to_long(use->value, 1, 255, use->field)
		       ? 0
		       : error_set(err, "expected an exit status from 1 to 255, not '%s'",
				   use->value);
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
	{"--skip-code", "N", set_skip_code, AT(skip_code),
	 "exit with N when there is no verdict (default: as the last failed run did)"},
};

/* Returns an exit status, or minus the signal to die of. */
static int conclude(const struct exec_options *options, const struct relay *relay,
		    const struct result *result)
{
	bool undecided = result->code == CODE_INCONCLUSIVE;
	const struct relayed_attempt *attempt = undecided ? relay->last_failed : relay->last;
	struct error err;

	if (attempt && relay_pass_on(attempt, &err) < 0)
		return complain("%s", err.text);
	if (interrupt_signal())
		return -interrupt_signal();
	if (result->reason && (result->code != CODE_FAIL || result->attempt_count))
		fprintf(stderr, "lull: %s: %s\n", code_name(result->code), result->reason);
	if (result->code == CODE_PASS || result->code == CODE_FLAKYPASS)
		return STATUS_OK;
	if ((undecided || result->code == CODE_UNSUPPORTED) && options->skip_code)
		return (int)options->skip_code;
	if (result->code == CODE_TIMEOUT || (attempt && attempt->outcome.ending == ENDING_TIMEOUT))
		return STATUS_OVERRAN;
	if (!attempt || !attempt->outcome.status || attempt->outcome.ending == ENDING_ERROR)
		return STATUS_NOT_RUN;
	return attempt->outcome.ending == ENDING_SIGNAL ? -attempt->outcome.status
							: attempt->outcome.status;
}

static int run_command(struct exec_options *options, struct relay *relay)
{
	struct suite suite = {.name = "exec", .source_root = "/", .exec_root = "/"};
	struct test test = {.config = &options->config,
			    .format = &relay_format,
			    .path = options->command.items[0],
			    .detail = relay};
	struct console *console = console_new(&(struct console_options){
		.measure = true, .quiet = true, .no_results = true, .no_progress_bar = true});
	struct printer out = {.discards = true};
	struct run_record run = {0};
	struct error err;

	options->config.suite = &suite;
	int status = pool_run(&test, 1, &options->pool, console, &out, &run, &err) < 0
			     ? complain("%s", err.text)
			     : conclude(options, relay, run.results);

	printer_finish(&out);
	run_record_clear(&run);
	console_free(console);
	options->config.suite = NULL;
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

	struct relay *relay = relay_new(&options->command, &options->plan, &err);

	if (!relay)
		return complain("%s", err.text);
	for (char **entry = environ; *entry; entry++)
		strlist_add(&options->config.environment, *entry);
	int status = run_command(options, relay);

	relay_free(relay);
	return status;
}

int command_exec(int argc, char **argv)
{
	struct exec_options options = {.pool = {.test.deflake = true, .jobs = 1, .max_wait_s = -1}};
	struct flag_group group = FLAG_GROUP("Timing", flags, &options);
	struct syntax syntax = {
		"usage: lull exec [FLAG...] -- COMMAND...\n\n"
		"Runs a test for another runner. A failure beside other load is judged again, on\n"
		"reserved CPUs and the corrected clock. The output and the exit status are those "
		"of\n"
		"the run that decides.",
		&group, 1, true};
	int status = STATUS_OK;

	if (flags_parse(&syntax, argc, argv, &options.command, &status))
		status = relay_command(&options);
	strlist_clear(&options.command);
	strlist_clear(&options.config.environment);
	return status < 0 ? die_of(-status) : status;
}
