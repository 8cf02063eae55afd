/* `lull PATH...`: discover, select, prepare, run, report. */
#include "cli/commands.h"
#include "cli/run_options.h"
#include "cli/show.h"
#include "exec/interrupt.h"
#include "format/ctest.h"
#include "pool/printer.h"
#include "schedule/jobserver.h"
#include "suite/batches.h"
#include "suite/discover.h"
#include "suite/host.h"
#include "suite/probe.h"
#include "suite/times.h"
#include "suite/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
	STATUS_SIGNAL_BASE = 128
};

static void print_warnings(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->warnings.count; i++)
		if (catalog->options->verbosity <= VERBOSITY_WARNINGS)
			fprintf(stderr, "lull: warning: %s\n", catalog->warnings.items[i]);
	strlist_clear(&catalog->warnings);
}

static void record_times(struct catalog *catalog, const float *times_s)
{
	for (size_t i = 0; i < catalog->count; i++) {
		catalog->tests[i].previous_s = fabsf(times_s[i]);
		catalog->tests[i].previous_failed = times_s[i] < 0;
	}
	times_save(catalog);
}

/* A shard's reports hold its own tests only, so that merged reports hold each once. */
static void label_shard(struct run_record *run, const struct selection *selection,
			const struct selected *selected)
{
	size_t kept = 0;

	for (size_t i = 0; i < run->count; i++) {
		if (run->results[i].code == CODE_EXCLUDED && !run->results[i].reason)
			result_clear(&run->results[i]);
		else
			run->results[kept++] = run->results[i];
	}
	run->count = kept;
	run->shard = selection->shard;
	run->shard_count = selection->shard_count;
	run->selection_id = xstrdup(selected->id);
}

static int execute(const struct run_options *options, struct catalog *catalog,
		   const struct selected *selected)
{
	const struct run_extension *extension = options->extension;
	struct console *console = console_new(&options->output.console);
	struct pool_options pool = options->pool;
	struct run_record run = {0};
	struct printer out = {0};
	struct error err;
	int status;

	pool.times_s = xcalloc(catalog->count, sizeof(*pool.times_s));
	if (pool_run(catalog->tests, catalog->count, &pool, console, &out, &run, &err) < 0) {
		status = complain("%s", err.text);
	} else {
		if (!options->skip_time_recording && !options->suites.no_execute)
			record_times(catalog, pool.times_s);
		if (options->selection.shard_count)
			label_shard(&run, &options->selection, selected);
		if (extension)
			extension->after_tests(extension->flags.target, &run, &out.text);
		status = output_finish(&options->output, &run);
	}
	if (printer_finish(&out) < 0) {
		status = MAX(status, STATUS_FAILED);
	} else if (status == STATUS_FAILED && options->ignore_failures && !run.cut_short) {
		fputs("lull: tests failed, but --ignore-fail makes the exit status 0\n", stderr);
		status = STATUS_OK;
	}
	run_record_clear(&run);
	free(pool.times_s);
	console_free(console);
	return status;
}

static int select_and_execute(const struct run_options *options, struct catalog *catalog)
{
	const struct run_extension *extension = options->extension;
	const struct selection *selection = &options->selection;
	struct workspace workspace = {0};
	struct selected selected;
	struct error err;

	times_load(catalog);
	if (selection_apply(selection, catalog->tests, catalog->count, &selected, &err) < 0)
		return complain("%s", err.text);
	if (!(selection->shard_count ? selected.matched : selected.count) && !options->allow_empty)
		return complain(
			"the filters leave none of the %zu tests; --allow-empty-runs accepts that",
			catalog->count);
	if (selection->shard_count && options->suites.verbosity == VERBOSITY_NOTES)
		fprintf(stderr, "lull: note: shard %u of %u has %zu of the %zu tests\n",
			selection->shard, selection->shard_count, selected.count, selected.matched);
	if (selected.count > 1 && options->pool.jobs != 1 &&
	    jobserver_is_out_of_reach(getenv("MAKEFLAGS")))
		strlist_add(&catalog->warnings,
			    "make's jobserver is out of reach, so its -j does not limit the tests; "
			    "start the recipe with +, or unset MAKEFLAGS");

	interrupt_install(); /* from here on there is something to clean up */
	bool ready = workspace_prepare(&workspace, catalog, &err) == 0 &&
		     probe_features(catalog, &err) == 0;

	if (!options->no_batches)
		batches_form(catalog->tests, catalog->count,
			     options->pool.jobs ? options->pool.jobs : (unsigned)host_cpu_count());
	if (ready && extension)
		ready = extension->before_tests(extension->flags.target, catalog, &err) == 0;

	print_warnings(catalog);
	int status = ready ? execute(options, catalog, &selected) : complain("%s", err.text);

	print_warnings(catalog);
	workspace_clear(&workspace);
	return interrupt_signal() ? STATUS_SIGNAL_BASE + interrupt_signal() : status;
}

static int discover(const struct run_options *options, struct catalog *catalog, struct error *err)
{
	for (size_t i = 0; i < options->ctest_builds.count; i++)
		if (ctest_find(catalog, options->ctest_builds.items[i], options->ctest_config,
			       err) < 0)
			return -1;
	return discover_tests(catalog, &options->paths, err);
}

static int discover_and_run(struct run_options *options, struct catalog *catalog)
{
	const struct run_extension *extension = options->extension;
	struct error err;

	if (reports_check(&options->output.reports, &err) < 0 ||
	    (extension &&
	     extension->before_discovery(extension->flags.target, options, &err) < 0) ||
	    discover(options, catalog, &err) < 0)
		return complain("%s", err.text);
	print_warnings(catalog);
	if (!catalog->count)
		return complain("no tests were found");
	if (options->suites.update_tests && !catalog->python.pid)
		return complain(
			"--update-tests needs a Python config, since lit's package does the work");

	if (options->show_suites)
		show_suites(catalog);
	if (options->show_tests)
		show_tests(catalog);
	if (options->show_used_features)
		show_used_features(catalog);
	if (options->show_suites || options->show_tests || options->show_used_features)
		return fflush(stdout) == 0 ? STATUS_OK : complain("cannot write the list");

	char idle_option = jobserver_idle_option(getenv("MAKEFLAGS"));

	if (idle_option == 'q')
		return STATUS_FAILED; /* make's answer for "there is work to do" */
	if (idle_option) {
		printf("lull: make -%c: %zu tests found, none run\n", idle_option, catalog->count);
		return STATUS_OK;
	}
	return select_and_execute(options, catalog);
}

int run_suites(int argc, char **argv, const struct run_extension *extension)
{
	struct run_options options = {.extension = extension};
	struct catalog catalog;
	int status = STATUS_OK;

	catalog_init(&catalog, &options.suites);
	if (run_options_read(&options, argc, argv, &status)) {
		if (options.show_version)
			puts("lull " LULL_VERSION);
		else
			status = discover_and_run(&options, &catalog);
	}
	catalog_clear(&catalog);
	run_options_clear(&options);
	return status;
}

int command_run(int argc, char **argv)
{
	return run_suites(argc, argv, NULL);
}
