/* What is said about a whole run. */
#ifndef CONSOLE_SUMMARY_H
#define CONSOLE_SUMMARY_H

#include "console/options.h"

/* What lit sets the parts of its output off with. */
#define STARS "********************"

/* Appends text in the code's colour, or plainly without `colour`. */
void summary_paint(struct buf *out, bool colour, enum code code, const char *text);

/* Whether a test is pointed out even in a report that leaves out plain passes. */
bool summary_is_notable(const struct result *result, struct strictness strictness);

/* The results of one code, or of one that a format has made its own. Of INCONCLUSIVE ones, those
 * that fail the run have a row to themselves. */
struct summary_row {
	enum code code;
	bool fails;
	const char *label;
	size_t count;
};

struct summary_rows {
	struct summary_row *items; /* the caller frees them */
	size_t count;
};

/* The worst come last. */
struct summary_rows summary_count(const struct run_record *run, struct strictness strictness);
bool summary_row_has(const struct summary_row *row, const struct result *result,
		     struct strictness strictness);

/* The run in a word: "failed", "inconclusive" when a test was and none failed, or "passed". */
const char *summary_verdict(const struct run_record *run, struct strictness strictness);

/* Why the run as a whole says less than it seems to, one sentence each. */
struct strlist summary_warnings(const struct run_record *run, struct strictness strictness);

/* The console's closing lists and counts. */
void summary_add(struct buf *out, const struct run_record *run,
		 const struct console_options *options, bool colour);

#endif
