/* What the subcommands that give results share: the flags for the console, for reports and for
 * what fails a run, stored results, and the end of a run. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/flags.h"
#include "console/console.h"
#include "report/reports.h"

/* A zeroed struct has the defaults. The strictness is the same in both parts. */
struct output_options {
	struct console_options console;
	struct report_options reports;
	unsigned skip_code; /* the exit status when every test is skipped */
};

struct flag_group output_console_flags(struct output_options *options);
struct flag_group output_report_flags(struct output_options *options);
struct flag_group output_strictness_flags(struct output_options *options);

/* Reads a file that -o wrote into a zeroed run, which the caller clears either way. */
int output_read(const char *path, struct run_record *run, struct error *err);

/* Writes the reports and returns the run's exit status. */
int output_finish(const struct output_options *options, const struct run_record *run);

#endif
