#include "measure/metric_values.h"

#include "judge/question.h"
#include "measure/criteria.h"
#include "supervisor/standard.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WHOLE_LAUNCH UINT32_MAX

/* One metric's values in one launch. NAN is a count that was multiplexed or lost. */
struct column {
	struct cell {
		uint32_t record;
		double value;
		struct region evidence;
	} * cells;
	size_t count;
};

static int take_reading(const struct step *step, struct metric *metric,
			const struct reading *reading, struct column *column, struct error *err)
{
	enum dimension dimension = reading->quantity.dimension;

	if (!metric->reported && !metric->scale) {
		/* What came from the launch itself until now meant something else. */
		metric->series.count = 0;
		metric->series.dimension = dimension;
		metric->series.kind = step->snippet || dimension == DIMENSION_BYTES ? METRIC_EXACT
				      : dimension == DIMENSION_TIME ? METRIC_DURATION
								    : METRIC_OPAQUE;
	}
	metric->reported = true;
	if (!metric->scale && dimension != metric->series.dimension && !metric->bounded)
		return 0;
	if (!metric->scale && dimension != metric->series.dimension)
		return error_set(err, "'%s' is reported both in %s and in %s; print it in one",
				 metric->name, dimension_name(metric->series.dimension),
				 dimension_name(dimension));
	*APPEND(column->cells, column->count) = (struct cell){
		reading->record, reading->quantity.value * (metric->scale ?: 1), reading->evidence};
	return 0;
}

static void take_own_value(const struct metric_set *metrics, const struct metric *metric,
			   const struct launch_report *report, struct column *column)
{
	double value = NAN;

	if (metric->reported || (!metric->standard && metric->event < 0))
		return;
	if (metric->standard)
		value = standard_value(metric->standard, report);
	else if (report->counted)
		value = (double)report->counts[metric->event] *
			metrics->events.items[metric->event].scale;
	*APPEND(column->cells, column->count) =
		(struct cell){.record = WHOLE_LAUNCH, .value = value};
}

/* The first value that breaks the validation, or else the first of all. */
static double worst_value(const struct column *column, const struct expectation *validation)
{
	for (size_t i = 0; i < column->count; i++)
		if (!expectation_admits(validation, column->cells[i].value))
			return column->cells[i].value;
	return column->count ? column->cells[0].value : NAN;
}

/* Gives each of `own` cells its value of the validation's metric: the one from the same record, or
 * from the same place in the output, or else the launch's worst. */
static void pair_checks(const struct column *own, const struct column *other,
			const struct expectation *validation, double *checks, size_t stride)
{
	double worst = worst_value(other, validation);

	for (size_t i = 0, same = 0; i < own->count; i++) {
		while (same < other->count && other->cells[same].record < own->cells[i].record)
			same++;
		if (same < other->count && other->cells[same].record == own->cells[i].record)
			checks[i * stride] = other->cells[same].value;
		else
			checks[i * stride] =
				own->count == other->count ? other->cells[i].value : worst;
	}
}

/* Returns whether any of the new observations is valid. */
static bool extend_series(const struct metric_set *metrics, struct metric *metric, uint32_t launch,
			  const struct column *columns)
{
	const struct column *own = &columns[metric->index];
	const struct step *step = metrics->step;
	size_t width = step->validation_count;
	bool any_valid = false;

	metric->checks = xrealloc(metric->checks, (metric->series.count + own->count) * width,
				  sizeof(double));
	double *checks = metric->checks + metric->series.count * width;

	for (size_t v = 0; v < width; v++)
		pair_checks(own,
			    &columns[metric_set_find(metrics, step->validations[v].metric)->index],
			    &step->validations[v], checks + v, width);
	for (size_t i = 0; i < own->count; i++) {
		const struct cell *cell = &own->cells[i];
		bool invalid = isnan(cell->value);

		for (size_t v = 0; v < width; v++)
			invalid |=
				!expectation_admits(&step->validations[v], checks[i * width + v]);
		*APPEND(metric->series.items, metric->series.count) =
			(struct observation){launch, invalid, cell->value, cell->evidence};
		any_valid |= !invalid;
	}
	return any_valid;
}

/* A metric without a bound keeps only the mean of a launch's valid values, which start at `from`,
 * so that its cost does not grow with the output. */
static void condense(struct series *series, size_t from)
{
	double sum = 0;
	size_t valid = 0;

	if (series->count <= from + 1)
		return;
	for (size_t i = from; i < series->count; i++) {
		sum += series->items[i].invalid ? 0 : series->items[i].value;
		valid += !series->items[i].invalid;
	}
	if (valid)
		series->items[from] = (struct observation){.launch = series->items[from].launch,
							   .value = sum / (double)valid};
	series->count = from + 1;
}

/* Returns whether every bounded metric that can be judged got a valid value. */
static bool extend_all(struct metric_set *metrics, uint32_t launch, bool baseline,
		       const struct column *columns)
{
	bool valid = true;

	for (size_t i = 0; i < metrics->all_count; i++) {
		struct metric *metric = metrics->all[i];
		size_t from = metric->series.count;

		if (!metric->seen && metric->unavailable)
			continue;
		bool any_valid = extend_series(metrics, metric, launch, columns);

		if (!metric->bounded && metric->has_criteria)
			condense(&metric->series, from);
		if (!metric->bounded)
			continue;
		metrics->bounded_samples += metric->series.count - from;
		/* What is new or gone is not missed on the other side. */
		valid &= any_valid || metric->left_out ||
			 (metric->seen && !metric->seen_in[baseline]);
	}
	return valid;
}

int metric_set_add(struct metric_set *metrics, uint32_t launch, const struct launch_report *report,
		   const struct readings *readings, struct error *err)
{
	struct metric **named = xcalloc(readings->names.count, sizeof(struct metric *));
	bool baseline = report->launch.baseline;
	int rc = 0;

	for (size_t i = 0; i < metrics->all_count; i++)
		metrics->all[i]->printed_last = false;
	for (size_t i = 0; i < readings->names.count; i++) {
		named[i] = metric_set_get(metrics, readings->names.items[i]);
		named[i]->printed_last = true;
	}
	struct column *columns = xcalloc(metrics->all_count, sizeof(*columns));

	for (size_t i = 0; i < readings->count && rc == 0; i++) {
		struct metric *metric = named[readings->items[i].name];

		rc = take_reading(metrics->step, metric, &readings->items[i],
				  &columns[metric->index], err);
	}
	for (size_t i = 0; i < metrics->all_count; i++) {
		struct metric *metric = metrics->all[i];

		if (!metrics->launches[baseline])
			metric->printed_first[baseline] = metric->printed_last;
		take_own_value(metrics, metric, report, &columns[i]);
		metric->seen |= columns[i].count > 0;
		metric->seen_in[baseline] |= columns[i].count > 0;
	}
	metrics->launches[baseline]++;
	if (rc == 0) {
		criteria_update(metrics);
		rc = extend_all(metrics, launch, baseline, columns);
	}
	for (size_t i = 0; i < metrics->all_count; i++)
		free(columns[i].cells);
	free(columns);
	free(named);
	return rc;
}
