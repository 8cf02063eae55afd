/* A measurement in words, so that a failure is understood without a rerun. */
#ifndef REPORT_EXPLAIN_H
#define REPORT_EXPLAIN_H

#include "base/buf.h"
#include "judge/finding.h"

/* For each finding: file and line, what was expected and measured, the samples' fates, cause,
 * remedy and notes, and a histogram unless it passed. `file` is NULL for `lull measure`. */
void explain_measurement(struct buf *out, const char *file, const struct measurement *measurement);

/* Every sample with its evidence, validation counts and fate, for --show-samples. */
void explain_samples(struct buf *out, const struct measurement *measurement);

#endif
