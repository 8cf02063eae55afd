#include "judge/stats.h"

#include "base/mem.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Keeps a product such as 70 x 0.1 on the right side of a whole number. */
#define ROUNDING_GUARD 1e-9

enum {
	RADIX_BITS = 11,
	RADIX = 1 << RADIX_BITS,
	MANY_DEGREES = 400, /* beyond which Student's t changes by less than 1% */
};

static int compare_values(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/* An integer that sorts as the value does. */
static uint64_t sort_key(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

/* A step may have a million samples, which qsort takes five times as long over. */
static void radix_sort(double *values, size_t count)
{
	double *from = values, *to = xcalloc(count, sizeof(double)), *spare = to;

	for (unsigned shift = 0; shift < 64; shift += RADIX_BITS) {
		size_t starts[RADIX + 1] = {0};
		double *sorted = to;

		for (size_t i = 0; i < count; i++)
			starts[(sort_key(from[i]) >> shift) % RADIX + 1]++;
		for (size_t digit = 1; digit < RADIX; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[starts[(sort_key(from[i]) >> shift) % RADIX]++] = from[i];
		to = from;
		from = sorted;
	}
	free(spare); /* after an even number of passes */
}

void stats_sort(double *values, size_t count)
{
	if (count > RADIX)
		radix_sort(values, count);
	else
		qsort(values, count, sizeof(*values), compare_values);
}

double stats_select_median(double *values, size_t count)
{
	stats_sort(values, count);
	return values[(count - 1) / 2];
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

/* The probability that t exceeds sqrt(degrees) x tan(angle): Abramowitz and Stegun, 26.7.3-4. */
static double t_tail(size_t degrees, double angle)
{
	double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;

	for (size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return (1 - (degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum)) / 2;
}

double stats_t_quantile(size_t degrees, double tail)
{
	double low = 0, high = M_PI_2;

	if (!degrees)
		return INFINITY;
	degrees = MIN(degrees, MANY_DEGREES);
	while (high - low > 1e-10) {
		double middle = (low + high) / 2;

		*(t_tail(degrees, middle) > tail ? &low : &high) = middle;
	}
	return sqrt((double)degrees) * tan(high);
}

static double binomial_term(size_t hits, size_t trials, double chance)
{
	double k = (double)hits, n = (double)trials;

	if (chance <= 0 || chance >= 1)
		return hits == (chance <= 0 ? 0 : trials);
	return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(chance) +
		   (n - k) * log1p(-chance));
}

double stats_binomial_cdf(size_t hits, size_t trials, double chance)
{
	double sum = 0;

	for (size_t k = 0; k <= hits && k <= trials; k++)
		sum += binomial_term(k, trials, chance);
	return sum;
}

/* The fewest of `count` values that fall where each does with `chance`, but for `tail`. Ten
 * standard deviations below the mean, the terms are too small to matter. */
static size_t surely_in_tail(size_t count, double chance, double tail)
{
	double mean = (double)count * chance;
	size_t k = (size_t)fmax(mean - 10 * sqrt(mean) - 10, 0);

	for (double sum = 0; k < count; k++) {
		sum += binomial_term(k, count, chance);
		if (sum > tail)
			break;
	}
	return k;
}

void stats_percentile_interval(const double *sorted, size_t count, double percent, double tail,
			       double *low, double *high)
{
	size_t below = surely_in_tail(count, percent / 100, tail);
	size_t above = surely_in_tail(count, 1 - percent / 100, tail);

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
