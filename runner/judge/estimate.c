#include "judge/estimate.h"

#include "judge/constants.h"
#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BATCHED_FROM ((size_t)3 * BATCHES) /* processes */

size_t sample_set_process_end(const struct sample_set *set, size_t first)
{
	size_t end = first + 1;

	while (end < set->count && set->launches[end] == set->launches[first])
		end++;
	return end;
}

size_t sample_set_processes(const struct sample_set *set)
{
	size_t processes = 0;

	for (size_t first = 0; first < set->count; first = sample_set_process_end(set, first))
		processes++;
	return processes;
}

static double *sorted_copy(const double *values, size_t count)
{
	double *sorted = memcpy(xcalloc(count, sizeof(double)), values, count * sizeof(double));

	stats_sort(sorted, count);
	return sorted;
}

static struct estimate around(double value, double error, size_t degrees, double rate)
{
	double margin = degrees ? stats_t_quantile(degrees, rate) * error : INFINITY;

	return (struct estimate){value, value - margin, value + margin};
}

/* Narrows [*first, *end) of the sorted values to those that trimming keeps. */
static void keep_range(const double *sorted, const struct expectation *expectation,
		       struct trim trim, size_t *first, size_t *end)
{
	size_t drop = stats_share(*end, trim.percent);
	double median = stats_median(sorted, *end);
	enum trim_side side = trim.side;

	if (side == TRIM_WORST && expectation->relation != RELATION_EQUAL)
		side = isfinite(expectation->high) ? TRIM_HIGH : TRIM_LOW;
	if (side == TRIM_BOTH)
		drop -= drop % 2;
	for (; drop && *end - *first > 1; drop--) {
		bool low_is_farther = median - sorted[*first] > sorted[*end - 1] - median;

		if (side == TRIM_LOW || (side == TRIM_BOTH && drop % 2) ||
		    (side == TRIM_WORST && low_is_farther))
			++*first;
		else
			--*end;
	}
}

/* Among equal values at the edge of the kept range, the earliest are kept. */
static void flag_trimmed(const struct sample_set *set, const double *kept, size_t count,
			 bool *trimmed)
{
	double lowest = kept[0], highest = kept[count - 1];
	size_t at_lowest = 0, at_highest = 0;

	for (size_t i = 0; i < count; i++) {
		at_lowest += kept[i] == lowest;
		at_highest += kept[i] == highest;
	}
	for (size_t i = 0; i < set->count; i++) {
		double value = set->values[i];
		size_t *room = value == lowest ? &at_lowest : value == highest ? &at_highest : NULL;

		trimmed[i] = room ? *room == 0 : value < lowest || value > highest;
		if (room && *room)
			--*room;
	}
}

/* A trimmed mean, and each process's pull on it: their standard error is the mean's. */
struct trimmed_mean {
	double value;
	double *pulls; /* owned */
	size_t processes, degrees;
};

static struct trimmed_mean trimmed_mean(const struct sample_set *set,
					const struct expectation *expectation, struct trim trim,
					bool *trimmed)
{
	double *sorted = sorted_copy(set->values, set->count);
	size_t first = 0, end = set->count;

	keep_range(sorted, expectation, trim, &first, &end);
	if (trimmed)
		flag_trimmed(set, sorted + first, end - first, trimmed);

	struct trimmed_mean mean = {.value = stats_mean(sorted + first, end - first),
				    .processes = sample_set_processes(set)};
	double kept_per_process = (double)(end - first) / (double)mean.processes;

	/* Winsorised: a trimmed sample counts as the nearest kept one. */
	double lowest = sorted[first], highest = sorted[end - 1];

	for (size_t i = 0; i < set->count; i++)
		sorted[i] = fmin(fmax(set->values[i], lowest), highest);
	double centre = stats_mean(sorted, set->count);

	mean.pulls = xcalloc(mean.processes, sizeof(double));
	for (size_t i = 0, process = 0; i < set->count; i++) {
		process += i && set->launches[i] != set->launches[i - 1];
		mean.pulls[process] += (sorted[i] - centre) / kept_per_process;
	}
	mean.degrees =
		mean.processes - 1 - mean.processes * (set->count - (end - first)) / set->count;
	free(sorted);
	return mean;
}

static double standard_error(const double *values, size_t count)
{
	return stats_stddev(values, count) / sqrt((double)count);
}

/* Many processes are taken in consecutive batches. That widens the interval when the machine
 * drifts, and narrows it when a program is slow in a regular pattern. */
static struct estimate mean_interval(double value, const struct trimmed_mean *mean, double rate)
{
	double batches[BATCHES] = {0};

	if (mean->processes < BATCHED_FROM)
		return around(value, standard_error(mean->pulls, mean->processes), mean->degrees,
			      rate);
	for (size_t i = 0; i < mean->processes; i++)
		batches[i * BATCHES / mean->processes] +=
			mean->pulls[i] * BATCHES / (double)mean->processes;
	return around(value, standard_error(batches, BATCHES), BATCHES - 1, rate);
}

static double quantile(const double *sorted, size_t count, const struct expectation *expectation)
{
	return expectation->statistic == STAT_MEDIAN
		       ? stats_median(sorted, count)
		       : stats_percentile(sorted, count, expectation->percentile);
}

/* Order statistics take the samples as independent, so where processes have several each, the
 * interval is widened to the spread of the processes' own quantiles. */
static struct estimate estimate_quantile(const struct sample_set *set,
					 const struct expectation *expectation, double rate)
{
	double percent = expectation->statistic == STAT_MEDIAN ? 50 : expectation->percentile;
	double *sorted = sorted_copy(set->values, set->count);
	struct estimate out = {.value = quantile(sorted, set->count, expectation)};
	size_t processes = 0;

	stats_percentile_interval(sorted, set->count, percent, rate, &out.low, &out.high);
	if (percent >= 100)
		out.low = out.high = out.value;
	for (size_t first = 0, end; first < set->count; first = end) {
		end = sample_set_process_end(set, first);
		if (end - first < INTERVAL_LAUNCHES || percent >= 100)
			continue;
		double *own = sorted_copy(set->values + first, end - first);

		sorted[processes++] = quantile(own, end - first, expectation);
		free(own);
	}
	if (processes > 1) {
		/* A few wild processes cannot move a quantile, so they must not widen it either. */
		stats_sort(sorted, processes);
		double quartiles = stats_percentile(sorted, processes, 75) -
				   stats_percentile(sorted, processes, 25);
		struct estimate between =
			around(out.value, quartiles / sqrt((double)processes), processes - 1, rate);

		out.low = fmin(out.low, between.low);
		out.high = fmax(out.high, between.high);
	}
	free(sorted);
	return out;
}

/* The interval is the jackknife's, leaving out one process at a time. */
static struct estimate estimate_stddev(const struct sample_set *set, double rate)
{
	double mean = stats_mean(set->values, set->count);
	double value = stats_stddev(set->values, set->count);
	double squares = value * value * (double)(set->count - 1);
	double *without = xcalloc(set->count, sizeof(double));
	size_t processes = 0;

	for (size_t first = 0, end; first < set->count; first = end) {
		double own_sum = 0, own_squares = 0;

		end = sample_set_process_end(set, first);
		for (size_t i = first; i < end; i++) {
			own_sum += set->values[i] - mean;
			own_squares += (set->values[i] - mean) * (set->values[i] - mean);
		}
		double rest = fmax((double)(set->count - (end - first)), 2);

		without[processes++] = sqrt(
			fmax(squares - own_squares - own_sum * own_sum / rest, 0) / (rest - 1));
	}
	struct estimate out =
		around(value, standard_error(without, processes) * (double)(processes - 1),
		       processes - 1, rate);

	free(without);
	out.low = fmax(out.low, 0);
	return out;
}

/* The mean of the steadiest process. With single readings all tie, and the mean of all stands. */
static struct estimate estimate_steadiest(const struct sample_set *set, double rate)
{
	const double *steadiest = set->values;
	size_t count = set->count;
	double least = INFINITY;

	for (size_t first = 0, end; first < set->count; first = end) {
		end = sample_set_process_end(set, first);
		double spread = stats_stddev(set->values + first, end - first);

		if (end - first > 1 && spread < least) {
			least = spread;
			steadiest = set->values + first;
			count = end - first;
		}
	}
	return around(stats_mean(steadiest, count), standard_error(steadiest, count), count - 1,
		      rate);
}

static struct estimate estimate_extreme(const struct sample_set *set,
					double (*pick)(double, double))
{
	double value = set->values[0];

	for (size_t i = 1; i < set->count; i++)
		value = pick(value, set->values[i]);
	return (struct estimate){value, value, value};
}

struct estimate estimate_statistic(const struct sample_set *set, const struct estimator *how,
				   bool *trimmed)
{
	const struct expectation *expectation = how->expectation;

	if (trimmed)
		memset(trimmed, 0, set->count * sizeof(*trimmed));
	switch (expectation->statistic) {
	case STAT_MEDIAN:
	case STAT_PERCENTILE:
		return estimate_quantile(set, expectation, how->error_rate);
	case STAT_MIN:
		return estimate_extreme(set, fmin);
	case STAT_MAX:
		return estimate_extreme(set, fmax);
	case STAT_STDDEV:
		return estimate_stddev(set, how->error_rate);
	case STAT_MIN_VARIANCE:
		return estimate_steadiest(set, how->error_rate);
	case STAT_MEAN:
		break;
	}
	struct trimmed_mean mean = trimmed_mean(set, expectation, how->trim, trimmed);
	struct estimate out = mean_interval(mean.value, &mean, how->error_rate);

	free(mean.pulls);
	return out;
}

/* Nothing over nothing is no change; something over nothing is unbounded. */
static double quotient(double top, double bottom)
{
	if (bottom > 0)
		return isinf(top) ? top : top / bottom;
	return top > 0 ? INFINITY : top == 0 && bottom == 0;
}

struct estimate estimate_ratio(const struct sample_set *test, const struct sample_set *baseline,
			       const struct estimator *how)
{
	const struct expectation *expectation = how->expectation;
	struct estimate top = estimate_statistic(test, how, NULL);
	struct estimate bottom = estimate_statistic(baseline, how, NULL);
	struct estimate out = {quotient(top.value, bottom.value), quotient(top.low, bottom.high),
			       quotient(top.high, bottom.low)};

	if (expectation->statistic != STAT_MEAN || bottom.value <= 0 ||
	    sample_set_processes(test) != sample_set_processes(baseline))
		return out;

	struct trimmed_mean a = trimmed_mean(test, expectation, how->trim, NULL);
	struct trimmed_mean b = trimmed_mean(baseline, expectation, how->trim, NULL);

	for (size_t pair = 0; pair < a.processes; pair++)
		a.pulls[pair] = (a.pulls[pair] - out.value * b.pulls[pair]) / b.value;
	/* Pairing has taken out the drift that batches would allow for. */
	out = around(out.value, standard_error(a.pulls, a.processes), a.degrees, how->error_rate);
	free(a.pulls);
	free(b.pulls);
	return out;
}
