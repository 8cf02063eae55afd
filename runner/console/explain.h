/* A result in words, so that a failure is understood without a rerun. Wherever `file` is taken, it
 * is the test's path as it should be shown, or NULL for `lull measure`. */
#ifndef CONSOLE_EXPLAIN_H
#define CONSOLE_EXPLAIN_H

#include "record/result.h"

/* One line on why a result is what it is; never NULL. */
const char *explain_reason(const struct result *result);

/* A line on why a result counts as passed or failed, unless its code says that. */
void explain_standing(struct buf *out, const struct result *result, struct strictness strictness);

/* All that the log does not say: the reason, measurements, earlier attempts, the tally of a stress
 * run, warnings and an experiment's trials. `log` is the log shown beside it, or NULL. Nothing for
 * a plain pass. */
void explain_result(struct buf *out, const struct result *result, const char *file,
		    const char *log);

/* The same after the log, which `out` ends in. */
void explain_after_log(struct buf *out, const struct result *result, const char *file);

/* One indented line for a FLAKYPASS's reason and for each figure, then the tally and warnings. */
void explain_briefly(struct buf *out, const struct result *result);

/* Whether it is an implied finding such as BM_sort.cpu, and no worse than that of BM_sort. */
bool explain_is_redundant(const struct measurement *measurement, const struct finding *finding);

/* The findings of a step that reports spell out: all that did not pass, and the first that did.
 * An implied one that passed is among them only if the step states none. A redundant failure is
 * not. */
struct listing {
	const struct finding **findings; /* the caller frees the array */
	size_t count, left_out;
};

struct listing explain_listing(const struct measurement *measurement);

/* A finding's line, with its step's label: "wall < 1s [n=1000]". */
void explain_line(struct buf *out, const struct measurement *measurement,
		  const struct finding *finding);

/* The rows for one finding, as a label and a text each, in turn. */
struct strlist explain_rows(const struct measurement *measurement, const struct finding *finding);

/* The values that satisfy a finding's line: "at most 10 ms". Nothing without bounds. */
void explain_bounds(struct buf *out, const struct finding *finding);

/* A value of what a finding judges, with the digits that tell it from the bounds. */
void explain_value(struct buf *out, const struct finding *finding, double value);

/* "25.0% headroom", "5.2% over the bound", "3.0% short of the bound"; or nothing, where the bounds
 * give no scale. */
void explain_margin(struct buf *out, double value, double bound_low, double bound_high);

/* A finding's figure on one line: "10.06 ms", or "1.02 x baseline". */
void explain_figure(struct buf *out, const struct finding *finding);

/* "3 of 50 runs failed (6.0%), 1 inconclusive". */
void explain_tally(struct buf *out, struct tally tally);

#endif
