/* A result in words, so that a failure is understood without a rerun. Wherever `file` is taken, it
 * is the test's path as it should be shown, or NULL for `lull measure`. */
#ifndef CONSOLE_EXPLAIN_H
#define CONSOLE_EXPLAIN_H

#include "record/result.h"

/* What an EXPECT or VALIDATE line says beyond its bounds. The records keep that only as text. */
struct line_form {
	bool strict; /* the bound itself does not satisfy it */
	enum dimension dimension;
};

struct line_form explain_form(const char *text);

/* One line on why a result is what it is; never NULL. */
const char *explain_reason(const struct result *result);

/* All that the log does not say: the reason, earlier attempts, measurements, the tally of a stress
 * run and warnings. `log` is the log shown beside it, or NULL. Nothing for a plain pass. */
void explain_result(struct buf *out, const struct result *result, const char *file,
		    const char *log);

/* The same after the log, which `out` ends in. */
void explain_after_log(struct buf *out, const struct result *result, const char *file);

/* One indented line for each figure, then the tally and warnings. */
void explain_briefly(struct buf *out, const struct result *result);

/* For each finding: file and line, what was expected and measured, the samples' fates, cause,
 * remedy and notes, and a histogram unless it passed. */
void explain_measurement(struct buf *out, const char *file, const struct measurement *measurement);

/* A finding's figure on one line: "10.06 ms", or "1.02 x baseline". */
void explain_figure(struct buf *out, const struct finding *finding);

/* "3 of 50 runs failed (6.0%), 1 inconclusive". */
void explain_tally(struct buf *out, struct tally tally);

/* Every sample with its evidence, validation counts and fate, for --show-samples. */
void explain_samples(struct buf *out, const struct measurement *measurement);

/* The spread of the samples that a finding's figure describes, beside its bound. */
void explain_histogram(struct buf *out, const struct measurement *measurement,
		       const struct finding *finding);

#endif
