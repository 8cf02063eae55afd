#include "console/ranking.h"

#include "base/digits.h"
#include "console/columns.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_METRICS = 8 /* in a row */
};

struct entry {
	const struct measurement *measurement;
	const struct finding *wall;
	struct estimate ratio; /* of its wall time to that of the first at its point */
};

static const struct finding *find(const struct measurement *measurement, const char *left)
{
	for (size_t i = 0; i < measurement->finding_count; i++)
		if (measurement->findings[i].measured &&
		    strcmp(measurement->findings[i].left, left) == 0)
			return &measurement->findings[i];
	return NULL;
}

static char *range_text(double low, double high, enum dimension dimension)
{
	if (!isfinite(low) || !isfinite(high))
		return xstrdup("");
	return xasprintf("%s to %s", quantity_text(low, dimension).text,
			 quantity_text(high, dimension).text);
}

static char *seen_range(const struct measurement *measurement, const struct finding *finding)
{
	double least = INFINITY, most = -INFINITY;

	for (size_t i = 0; i < finding->sample_count; i++) {
		const struct sample *sample = &finding->samples[i];

		if (sample->fate <= FATE_TRIMMED &&
		    !measurement->launches[sample->launch].baseline) {
			least = fmin(least, sample->value);
			most = fmax(most, sample->value);
		}
	}
	if (finding->dimension == DIMENSION_TIME && least > -1e-12)
		least = fmax(least, 0); /* what is left of a subtraction */
	return range_text(least, most, finding->dimension);
}

static size_t runs_of(const struct measurement *measurement)
{
	size_t runs = 0;

	for (size_t i = 0; i < measurement->launch_count; i++)
		runs += !measurement->launches[i].baseline;
	return runs;
}

static void add_figure(struct strlist *cells, const struct finding *finding,
		       const struct measurement *measurement)
{
	struct estimate figure = finding_own_figure(measurement, finding);
	double least = finding->raw.value >= 0 ? 0 : -INFINITY;

	strlist_add(cells, quantity_text(figure.value, finding->dimension).text);
	strlist_adopt(cells, range_text(isfinite(figure.low) ? fmax(figure.low, least) : NAN,
					figure.high, finding->dimension));
}

static bool add_one(struct buf *out, const struct measurement *measurement)
{
	struct strlist cells = {0};
	bool corrected = false;

	strlist_split(&cells, "Metric,Mean,Interval,As seen", ",");
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *finding = &measurement->findings[i];

		if (!finding->measured)
			continue;
		strlist_add(&cells, finding->left);
		add_figure(&cells, finding, measurement);
		corrected |= finding_is_corrected(finding);
		strlist_adopt(&cells, seen_range(measurement, finding));
	}
	columns_add(out, &cells, "lrll");
	buf_printf(out, "  %zu run%s\n", runs_of(measurement),
		   runs_of(measurement) == 1 ? "" : "s");
	strlist_clear(&cells);
	return corrected;
}

static int fastest_first(const void *a, const void *b)
{
	const struct entry *first = a, *second = b;

	return (first->ratio.value > second->ratio.value) -
	       (first->ratio.value < second->ratio.value);
}

/* Both were measured against one baseline, so their errors are independent. */
static char *rank_text(struct estimate ratio, struct estimate best)
{
	double factor = ratio.value / best.value;
	double error =
		hypot((ratio.high - ratio.low) / ratio.value, (best.high - best.low) / best.value) /
		2;

	if (!isfinite(error))
		return xasprintf("%.2f x slower", factor);
	return xasprintf("%.2f +- %.2f x %s", factor, factor * error,
			 factor * (1 - error) > 1 ? "slower" : "(no clear difference)");
}

/* `metrics` names the columns, and starts with `wall`. */
static void add_entry(struct strlist *cells, const struct entry *entry,
		      const struct strlist *metrics)
{
	const struct measurement *measurement = entry->measurement;

	strlist_adopt(cells, measurement->point
				     ? xasprintf("%s [%s=%s]", measurement->command,
						 measurement->variable, measurement->point)
				     : xstrdup(measurement->command));
	add_figure(cells, entry->wall, measurement);
	for (size_t i = 1; i < metrics->count; i++) {
		const struct finding *finding = find(measurement, metrics->items[i]);

		if (finding)
			strlist_add(cells,
				    quantity_text(finding_own_figure(measurement, finding).value,
						  finding->dimension)
					    .text);
		else
			strlist_add(cells, "");
	}
	strlist_adopt(cells, xasprintf("%zu", runs_of(measurement)));
}

static bool at_one_point(const struct measurement *a, const struct measurement *b)
{
	return a->point && b->point ? strcmp(a->point, b->point) == 0 : a->point == b->point;
}

static void add_point(struct strlist *cells, const struct result *result,
		      const struct measurement *first, const struct strlist *metrics)
{
	struct entry *entries = NULL;
	size_t count = 0;

	for (size_t i = 0; i < result->measurement_count; i++) {
		const struct measurement *measurement = &result->measurements[i];
		const struct finding *wall = find(measurement, "wall");

		if (wall && at_one_point(first, measurement))
			*APPEND(entries, count) = (struct entry){
				measurement, wall,
				wall->relative ? finding_figure(wall) : (struct estimate){1, 1, 1}};
	}
	if (count)
		qsort(entries, count, sizeof(*entries), fastest_first);
	for (size_t i = 0; i < count; i++) {
		add_entry(cells, &entries[i], metrics);
		strlist_adopt(cells, i ? rank_text(entries[i].ratio, entries->ratio)
				       : xstrdup(count > 1 ? "fastest" : ""));
	}
	free(entries);
}

static bool add_several(struct buf *out, const struct result *result)
{
	const struct measurement *first = result->measurements;
	struct strlist metrics = {0}, cells = {0};
	struct buf sides = {0};
	bool corrected = false;

	strlist_add(&metrics, "wall");
	strlist_split(&cells, "Command wall Interval", " ");
	buf_add_text(&sides, "lrl");
	for (size_t i = 0; i < first->finding_count && metrics.count < MOST_METRICS; i++) {
		if (!first->findings[i].measured || strlist_has(&metrics, first->findings[i].left))
			continue;
		strlist_add(&metrics, first->findings[i].left);
		strlist_add(&cells, first->findings[i].left);
		buf_add_char(&sides, 'r');
	}
	strlist_add(&cells, "Runs");
	strlist_add(&cells, "");
	buf_add_text(&sides, "rl");
	for (size_t i = 0; i < result->measurement_count; i++) {
		const struct finding *wall = find(&result->measurements[i], "wall");

		if (!wall || result->measurements[i].baseline)
			continue;
		add_point(&cells, result, &result->measurements[i], &metrics);
		corrected |= finding_is_corrected(wall);
	}
	columns_add(out, &cells, sides.data);
	strlist_clear(&metrics);
	strlist_clear(&cells);
	buf_clear(&sides);
	return corrected;
}

void ranking_add(struct buf *out, const struct result *result)
{
	if (result->measurement_count == 1 ? add_one(out, result->measurements)
					   : add_several(out, result))
		buf_add_text(out, "  note: interference was taken out of these figures\n");
}
