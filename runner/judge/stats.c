#include "judge/stats.h"

#include "base/mem.h"

#include <math.h>
#include <stdlib.h>

/* Keeps a product such as 70 x 0.1 on the right side of a whole number. */
#define ROUNDING_GUARD 1e-9

static int compare_values(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

void stats_sort(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_values);
}

double stats_mean(const double *values, size_t count)
{
	double offset = 0;

	for (size_t i = 1; i < count; i++)
		offset += values[i] - values[0];
	return values[0] + offset / (double)count;
}

double stats_stddev(const double *values, size_t count)
{
	double mean = stats_mean(values, count), squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	return count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
}

double stats_median(const double *sorted, size_t count)
{
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double stats_percentile(const double *sorted, size_t count, double percent)
{
	double rank = ceil((double)count * percent / 100 - ROUNDING_GUARD);

	return sorted[(size_t)fmin(fmax(rank, 1), (double)count) - 1];
}

size_t stats_share(size_t count, double percent)
{
	return (size_t)((double)count * percent / 100 + ROUNDING_GUARD);
}

double stats_t_quantile(size_t degrees)
{
	static const double few[] = {INFINITY, 31.8205, 6.9646, 4.5407, 3.7469, 3.3649, 3.1427};
	const double z = 2.326348, z2 = z * z, v = (double)degrees;

	if (degrees < COUNT_OF(few))
		return few[degrees];
	/* The Cornish-Fisher expansion around the normal quantile: within 0.1% from here on. */
	return z * (1 + (z2 + 1) / (4 * v) + ((5 * z2 + 16) * z2 + 3) / (96 * v * v) +
		    (((3 * z2 + 19) * z2 + 17) * z2 - 15) / (384 * v * v * v));
}

static double binomial_term(size_t hits, size_t trials, double chance)
{
	double k = (double)hits, n = (double)trials;

	if (chance <= 0 || chance >= 1)
		return hits == (chance <= 0 ? 0 : trials);
	return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(chance) +
		   (n - k) * log1p(-chance));
}

double stats_steepest_slope(const double *x, const double *y, size_t count)
{
	double mean_x = stats_mean(x, count), mean_y = stats_mean(y, count);
	double xx = 0, xy = 0, yy = 0;

	for (size_t i = 0; i < count; i++) {
		xx += (x[i] - mean_x) * (x[i] - mean_x);
		xy += (x[i] - mean_x) * (y[i] - mean_y);
		yy += (y[i] - mean_y) * (y[i] - mean_y);
	}
	if (count < 3 || xx == 0)
		return INFINITY;
	double residual = fmax(yy - xy * xy / xx, 0) / (double)(count - 2);

	return xy / xx + stats_t_quantile(count - 2) * sqrt(residual / xx);
}

double stats_binomial_cdf(size_t hits, size_t trials, double chance)
{
	double sum = 0;

	for (size_t k = 0; k <= hits && k <= trials; k++)
		sum += binomial_term(k, trials, chance);
	return sum;
}

/* The largest number of values that lie in a tail of this probability, but for ERROR_RATE. */
static size_t surely_in_tail(size_t count, double chance)
{
	size_t k = 0;

	for (double sum = 0; k < count; k++) {
		sum += binomial_term(k, count, chance);
		if (sum > ERROR_RATE)
			break;
	}
	return k;
}

void stats_percentile_interval(const double *sorted, size_t count, double percent, double *low,
			       double *high)
{
	size_t below = surely_in_tail(count, percent / 100);
	size_t above = surely_in_tail(count, 1 - percent / 100);

	*low = below ? sorted[below - 1] : -INFINITY;
	*high = above ? sorted[count - above] : INFINITY;
}

double stats_drain_level(const double *sorted, size_t count, double budget)
{
	for (size_t above = 1;; above++) {
		double top = sorted[count - above];
		double level = top - budget / (double)above;

		if (above == count || level >= sorted[count - above - 1])
			return level;
		budget -= (top - sorted[count - above - 1]) * (double)above;
	}
}
