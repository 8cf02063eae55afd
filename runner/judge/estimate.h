/* An expectation's statistic and its interval. Pure.
 *
 * The process is the unit of independence: the samples of one share its address layout, its core
 * and its moment, so intervals come from the spread between processes. */
#ifndef JUDGE_ESTIMATE_H
#define JUDGE_ESTIMATE_H

#include "judge/finding.h"

/* Samples in the order taken, so that those of one launch are adjacent. Borrowed; not empty. */
struct sample_set {
	const double *values;
	const uint32_t *launches;
	size_t count;
};

size_t sample_set_processes(const struct sample_set *set);

/* Where the process that starts at `first` ends. */
size_t sample_set_process_end(const struct sample_set *set, size_t first);

/* What to estimate. Each end of an interval misses with probability `error_rate`. */
struct estimator {
	const struct expectation *expectation;
	struct trim trim;
	double error_rate;
};

/* `trimmed`, if given, gets one flag for each sample. */
struct estimate estimate_statistic(const struct sample_set *set, const struct estimator *how,
				   bool *trimmed);

/* The ratio of the statistic in `test` to that in `baseline`. When both have as many processes,
 * they are taken as pairs, which cancels whatever slowed both. */
struct estimate estimate_ratio(const struct sample_set *test, const struct sample_set *baseline,
			       const struct estimator *how);

#endif
