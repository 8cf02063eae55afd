/* What is said about a whole run. */
#ifndef CONSOLE_SUMMARY_H
#define CONSOLE_SUMMARY_H

#include "console/options.h"

/* What lit sets the parts of its output off with. */
#define STARS "********************"

/* lit's label for a code: "Timed Out". */
const char *summary_label(enum code code);

/* Appends text in the code's colour, or plainly without `colour`. */
void summary_paint(struct buf *out, bool colour, enum code code, const char *text);

/* Whether tests with this code are always pointed out: they fail the run, or are inconclusive. */
bool summary_names(enum code code, struct strictness strictness);

/* The run in a word: "failed", "inconclusive" when a test was and none failed, or "passed". */
const char *summary_verdict(const struct run_record *run, struct strictness strictness);

/* Why the run as a whole says less than it seems to, one sentence each. */
struct strlist summary_warnings(const struct run_record *run, struct strictness strictness);

/* The console's closing lists and counts. */
void summary_add(struct buf *out, const struct run_record *run,
		 const struct console_options *options, bool colour);

#endif
