/* Textbook statistics on arrays of doubles. Pure. Arrays hold at least one value. */
#ifndef JUDGE_STATS_H
#define JUDGE_STATS_H

#include <stddef.h>

void stats_sort(double *values, size_t count);

/* The lower median. It reorders the values. */
double stats_select_median(double *values, size_t count);

/* Exact when all the values are equal. */
double stats_mean(const double *values, size_t count);

/* The sample standard deviation; 0 for one value. */
double stats_stddev(const double *values, size_t count);

/* Of sorted values; the median of an even count is the mean of the middle two. */
double stats_median(const double *sorted, size_t count);
/* Of sorted values, by nearest rank: the smallest with at least `percent` of all at or below it. */
double stats_percentile(const double *sorted, size_t count, double percent);

/* floor(count x percent%), unharmed by binary fractions. */
size_t stats_share(size_t count, double percent);

/* The value that Student's t exceeds with probability `tail`. Infinite with no degree of freedom.
 */
double stats_t_quantile(size_t degrees, double tail);

/* The probability of at most `hits` in `trials` that each hit with probability `chance`. */
double stats_binomial_cdf(size_t hits, size_t trials, double chance);

/* Bounds on a population's percentile, from order statistics, that each miss with probability
 * `tail` at most. An end is infinite when there are too few values to place it. */
void stats_percentile_interval(const double *sorted, size_t count, double percent, double tail,
			       double *low, double *high);

/* The level L at which the parts of the sorted values above L add up to `budget`. */
double stats_drain_level(const double *sorted, size_t count, double budget);

#endif
