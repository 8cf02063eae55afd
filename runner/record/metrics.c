#include "record/metrics.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

/* "wall", then "wall#2". A finding without a figure is counted too, so that a key means the same
 * in every run. */
static char *next_key(json_t *uses, const char *left)
{
	json_int_t number = json_integer_value(json_object_get(uses, left)) + 1;

	json_object_set_new_nocheck(uses, left, json_integer(number));
	return number > 1 ? xasprintf("%s#%lld", left, (long long)number) : xstrdup(left);
}

static void add_finding(struct metrics *metrics, const struct measurement *measurement,
			const struct finding *finding, const char *key)
{
	*APPEND(metrics->items, metrics->count) = (struct metric){
		.key = xstrdup(key),
		.measurement = measurement,
		.finding = finding,
		.figure = finding_own_figure(measurement, finding),
		.bound_low = finding->relative ? -INFINITY : finding->bound_low,
		.bound_high = finding->relative ? INFINITY : finding->bound_high,
	};
	if (finding->relative && isfinite(finding_figure(finding).value))
		*APPEND(metrics->items, metrics->count) = (struct metric){
			.key = xasprintf("%s/%s", key,
					 finding->against ? finding->against : "baseline"),
			.measurement = measurement,
			.finding = finding,
			.figure = finding_figure(finding),
			.is_ratio = true,
			.bound_low = finding->bound_low,
			.bound_high = finding->bound_high,
		};
}

static void add_measurement(struct metrics *metrics, json_t *uses,
			    const struct measurement *measurement, bool implied)
{
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *finding = &measurement->findings[i];

		if (finding->implied != implied)
			continue;
		char *left = measurement->label
				     ? xasprintf("%s[%s]", finding->left, measurement->label)
				     : xstrdup(finding->left);
		char *key = next_key(uses, left);

		if (finding->measured && isfinite(finding->raw.value))
			add_finding(metrics, measurement, finding, key);
		free(key);
		free(left);
	}
}

/* The stated findings come first, so that an implied one takes no key from them. */
struct metrics metrics_of(const struct result *result)
{
	struct metrics metrics = {0};
	json_t *uses = result->measurement_count ? json_object() : NULL;

	for (int implied = 0; implied <= 1; implied++)
		for (size_t i = 0; i < result->measurement_count; i++)
			add_measurement(&metrics, uses, &result->measurements[i], implied);
	json_decref(uses);
	return metrics;
}

void metrics_clear(struct metrics *metrics)
{
	for (size_t i = 0; i < metrics->count; i++)
		free(metrics->items[i].key);
	free(metrics->items);
	*metrics = (struct metrics){0};
}

enum dimension metric_dimension(const struct metric *metric)
{
	return metric->is_ratio ? DIMENSION_COUNT : metric->finding->dimension;
}

double headroom(double value, double bound_low, double bound_high)
{
	double above = bound_low != 0 ? (value - bound_low) / fabs(bound_low) : NAN;
	double below = bound_high != 0 ? (bound_high - value) / fabs(bound_high) : NAN;

	if ((bound_low == 0 && value < 0) || (bound_high == 0 && value > 0))
		return -INFINITY;
	return fmin(above, below); /* an infinite bound gives NAN, which fmin passes over */
}
