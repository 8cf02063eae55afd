/* The command line of a run of suites: lit's flags and variables, and lull's own. */
#ifndef CLI_RUN_OPTIONS_H
#define CLI_RUN_OPTIONS_H

#include "cli/output.h"
#include "pool/pool.h"
#include "suite/options.h"
#include "suite/select.h"

struct run_options {
	const struct run_extension *extension; /* or NULL */
	struct strlist paths, ctest_builds;
	const char *ctest_config;
	struct output_options output;
	struct suite_options suites;
	struct selection selection;
	struct pool_options pool;
	bool allow_empty, ignore_failures, skip_time_recording, no_batches;
	bool show_version, show_suites, show_tests, show_used_features;
	bool valgrind;
	struct strlist valgrind_arguments;
	struct strlist arguments, lit_opts; /* which the other fields point into */
};

struct catalog;

/* What a subcommand adds to a run of suites. */
struct run_extension {
	const char *usage;
	struct flag_group flags; /* its target is the `state` below */
	int (*before_discovery)(void *state, struct run_options *options, struct error *err);
	int (*before_tests)(void *state, const struct catalog *catalog, struct error *err);
	/* May add to the record, ahead of the reports, and to the console's text. */
	void (*after_tests)(void *state, struct run_record *run, struct buf *console);
};

/* A whole run, from its command line to its exit status. */
int run_suites(int argc, char **argv, const struct run_extension *extension);

/* False when it has printed the help or an error, and *status is the exit status. Clear the options
 * either way. */
bool run_options_read(struct run_options *options, int argc, char **argv, int *status);

void run_options_clear(struct run_options *options);

#endif
