#include "history/change_points.h"

#include "base/mem.h"
#include "judge/stats.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Losses are in squared standard deviations of the noise. */
#define LOSS_CAP 9.0
/* Over two caps, so that a new level takes three values. */
#define PENALTY 19.0
/* A share of the value. Exact counts have no noise, but a tiny change in them is not reported. */
#define LEAST_NOISE 0.001
#define OUTLIER_DENSITY 0.001 /* of that at the level */
#define GRID_STEP 0.25        /* in standard deviations */
#define CONFIDENCE 0.9        /* that a change lies within its slack */

enum {
	LEAST_COUNT = 6,
	GRID_LIMIT = 256,
};

struct series {
	double *values; /* logarithms where they all have one, since noise grows with a time */
	size_t count;
	double noise;
	double *scratch; /* as long as `values` */
};

static double loss(double residual)
{
	double square = residual * residual;

	return square < LOSS_CAP ? square : LOSS_CAP;
}

static double median_of(const double *values, size_t from, size_t to, double *scratch)
{
	memcpy(scratch, values + from, (to - from) * sizeof(double));
	stats_sort(scratch, to - from);
	return stats_median(scratch, to - from);
}

/* An estimate from few values may be far too low, so it is raised. */
static void set_noise(struct series *series, double deviation)
{
	series->noise = fmax(deviation * (1 + 2.0 / (double)series->count), LEAST_NOISE);
}

/* From the differences between neighbours, which neither changes nor outliers sway much. Two
 * thirds of those are within 1.368 standard deviations of normal noise. The guess leans low, since
 * a change that the first pass misses would count as noise in the second. */
static void guess_noise(struct series *series)
{
	size_t count = series->count - 1;

	for (size_t i = 0; i < count; i++)
		series->scratch[i] = fabs(series->values[i + 1] - series->values[i]);
	stats_sort(series->scratch, count);
	set_noise(series, 0.7 * stats_percentile(series->scratch, count, 66.6) / 1.368);
}

/* Levels among the values, as close as the grid's step and its limit allow. */
static size_t choose_levels(const struct series *series, double *levels)
{
	double *sorted = memcpy(series->scratch, series->values, series->count * sizeof(double));
	size_t distinct = 0, count = 0;

	stats_sort(sorted, series->count);
	for (size_t i = 0; i < series->count; i++)
		if (!distinct || sorted[i] - sorted[distinct - 1] >= GRID_STEP * series->noise)
			sorted[distinct++] = sorted[i];
	for (size_t i = 0; i < distinct; i += (distinct + GRID_LIMIT - 1) / GRID_LIMIT)
		levels[count++] = sorted[i];
	return count;
}

/* The segmentation of least loss, by dynamic programming over the level of the last segment. */
static struct change_points segment(const struct series *series)
{
	double levels[GRID_LIMIT], costs[GRID_LIMIT] = {0}, best = 0, scale = 1 / series->noise;
	size_t starts[GRID_LIMIT] = {0}, level_count = choose_levels(series, levels);
	size_t *best_starts = xcalloc(series->count, sizeof(size_t));
	struct change_points found = {0};

	for (size_t i = 0; i < series->count; i++) {
		double afresh = best + PENALTY;

		best = INFINITY;
		for (size_t j = 0; j < level_count; j++) {
			if (costs[j] > afresh) {
				costs[j] = afresh;
				starts[j] = i;
			}
			costs[j] += loss((series->values[i] - levels[j]) * scale);
			if (costs[j] < best) {
				best = costs[j];
				best_starts[i] = starts[j];
			}
		}
	}
	for (size_t at = best_starts[series->count - 1]; at; at = best_starts[at - 1])
		found.count++;
	found.items = xcalloc(found.count, sizeof(*found.items));
	for (size_t at = best_starts[series->count - 1], i = found.count; i;
	     at = best_starts[at - 1])
		found.items[--i].at = at;
	free(best_starts);
	return found;
}

static size_t start_of(const struct change_points *found, size_t segment)
{
	return segment ? found->items[segment - 1].at : 0;
}

static size_t end_of(const struct series *series, const struct change_points *found, size_t segment)
{
	return segment < found->count ? found->items[segment].at : series->count;
}

struct fit {
	double level, squares;
	size_t count;
};

/* Of a segment's values that are no outliers. */
static struct fit fit_segment(const struct series *series, const struct change_points *found,
			      size_t segment)
{
	size_t from = start_of(found, segment), to = end_of(series, found, segment);
	struct fit fit = {.level = median_of(series->values, from, to, series->scratch)};
	double sum = 0;

	for (size_t i = from; i < to; i++) {
		double residual = series->values[i] - fit.level;

		if (loss(residual / series->noise) < LOSS_CAP) {
			sum += residual;
			fit.squares += residual * residual;
			fit.count++;
		}
	}
	if (fit.count) {
		fit.level += sum / (double)fit.count;
		fit.squares -= sum * sum / (double)fit.count;
	}
	return fit;
}

static void refine_noise(struct series *series, const struct change_points *found)
{
	double squares = 0, degrees = 0;

	for (size_t segment = 0; segment <= found->count; segment++) {
		struct fit fit = fit_segment(series, found, segment);

		squares += fit.squares;
		degrees += fmax((double)fit.count - 1, 0);
	}
	set_noise(series, sqrt(fmax(squares, 0) / fmax(degrees, 1)));
}

/* The same loss with a soft corner: -2 log of the density of noise with a few outliers. */
static double soft_loss(double residual)
{
	return -2 * log(exp(-residual * residual / 2) + OUTLIER_DENSITY);
}

/* Fills scratch[from..to) with the chance that the new level starts at each of those values. */
static void weigh_places(const struct series *series, size_t from, size_t to, double before,
			 double after)
{
	double *chances = series->scratch, cost = 0, least = INFINITY, total = 0;

	chances[from] = 0;
	for (size_t i = from + 1; i < to; i++) {
		cost += soft_loss((series->values[i - 1] - before) / series->noise) -
			soft_loss((series->values[i - 1] - after) / series->noise);
		chances[i] = cost;
		least = fmin(least, cost);
	}
	for (size_t i = from + 1; i < to; i++)
		total += chances[i] = exp((least - chances[i]) / 2);
	for (size_t i = from + 1; i < to; i++)
		chances[i] /= total;
}

/* The likeliest place is now and then far off. One whose neighbours are likely too is safer. */
static void place(const struct series *series, struct change_points *found, size_t index)
{
	size_t from = start_of(found, index), to = end_of(series, found, index + 1);
	double before = fit_segment(series, found, index).level;
	double after = fit_segment(series, found, index + 1).level;
	struct change_point *change = &found->items[index];
	const double *chances = series->scratch;
	double best = 0;

	weigh_places(series, from, to, before, after);
	for (size_t i = from + 1; i < to; i++) {
		double gain =
			1.02 * chances[i] + chances[i - 1] + (i + 1 < to ? chances[i + 1] : 0);

		if (gain > best) {
			best = gain;
			change->at = i;
		}
	}
	for (double held = chances[change->at]; held < CONFIDENCE && change->slack < to - from;) {
		change->slack++;
		held += change->at - from >= change->slack ? chances[change->at - change->slack]
							   : 0;
		held += change->at + change->slack < to ? chances[change->at + change->slack] : 0;
	}
}

static struct series prepare(const double *values, size_t count)
{
	struct series series = {.values = xcalloc(count, sizeof(double)),
				.count = count,
				.scratch = xcalloc(count, sizeof(double))};
	double largest = 0;
	bool positive = true;

	for (size_t i = 0; i < count; i++) {
		positive &= values[i] > 0;
		largest = fmax(largest, fabs(values[i]));
	}
	for (size_t i = 0; i < count && largest > 0; i++)
		series.values[i] = positive ? log(values[i]) : values[i] / largest;
	return series;
}

struct change_points change_points_find(const double *values, size_t count)
{
	if (count < LEAST_COUNT)
		return (struct change_points){0};
	struct series series = prepare(values, count);

	guess_noise(&series);
	struct change_points found = segment(&series);

	refine_noise(&series, &found);
	free(found.items);
	found = segment(&series);
	for (size_t i = 0; i < found.count; i++)
		place(&series, &found, i);
	for (size_t i = 0; i < found.count; i++) {
		struct change_point *change = &found.items[i];

		change->before = median_of(values, start_of(&found, i), change->at, series.scratch);
		change->after = median_of(values, change->at, end_of(&series, &found, i + 1),
					  series.scratch);
	}
	free(series.values);
	free(series.scratch);
	return found;
}
