#include "compare/difference.h"

#include "judge/figure.h"
#include "record/metrics.h"
#include "script/expectation.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* As `lull compare` has it: a count is a cost, unless a line gives it only a floor, or it is a
 * benchmark's own counter that no line names. */
static void apply_gate(struct expectation *line, const struct finding *finding, double slowdown)
{
	if (finding->dimension == DIMENSION_COUNT && finding->implied &&
	    strchr(finding->metric, '.') && !finding_has_bounds(finding))
		slowdown = INFINITY;
	expectation_gate(line, slowdown, finding_higher_is_better(finding));
}

/* Either may be NULL. */
static void add_finding(struct measurement *measurement, const struct metric *metric,
			const struct metric *old, double slowdown)
{
	const struct metric *either = metric ? metric : old;
	struct finding *finding = APPEND(measurement->findings, measurement->finding_count);
	struct expectation line =
		expectation_figure(either->finding->metric, either->finding->line);

	free(line.left);
	free(line.text);
	line.left = xstrdup(either->key);
	line.text = xstrdup(either->key);
	if (metric && old)
		apply_gate(&line, metric->finding, slowdown);
	else
		line.presence = metric ? PRESENCE_NEW : PRESENCE_GONE;
	if (metric)
		figure_judge(finding, &line, metric->finding->dimension, metric->figure,
			     old ? old->figure : metric->figure,
			     "measure both in one run, with `lull compare`");
	else
		finding_start(finding, &line, CODE_PASS);
	expectation_clear(&line);
}

/* An exponent is no amount, and a figure that two lines bound is listed once. */
static bool is_amount(const struct metric *metric)
{
	return !metric->is_ratio && strncasecmp(metric->key, "growth(", strlen("growth(")) != 0 &&
	       !(metric->finding->implied &&
		 strchr(metric->key + strlen(metric->finding->left), '#') &&
		 metric->finding->relative);
}

static struct measurement set_beside(const struct result *result, const struct result *old_result,
				     double slowdown)
{
	struct metrics metrics = metrics_of(result),
		       old = old_result ? metrics_of(old_result) : (struct metrics){0};
	struct measurement measurement = {.command = xstrdup(""), .compared = true};
	json_t *unpaired = json_object();

	for (size_t i = 0; i < old.count; i++)
		if (is_amount(&old.items[i]))
			json_object_set_new_nocheck(unpaired, old.items[i].key,
						    json_integer((json_int_t)i));
	for (size_t i = 0; i < metrics.count; i++) {
		const struct metric *metric = &metrics.items[i];
		const json_t *place = json_object_get(unpaired, metric->key);
		const struct metric *same = place ? &old.items[json_integer_value(place)] : NULL;

		if (!is_amount(metric))
			continue;
		if (same && same->finding->dimension != metric->finding->dimension)
			same = NULL;
		add_finding(&measurement, metric, same, slowdown);
		if (same)
			json_object_del(unpaired, metric->key);
	}
	for (size_t i = 0; i < old.count; i++)
		if (json_object_get(unpaired, old.items[i].key))
			add_finding(&measurement, NULL, &old.items[i], slowdown);
	json_decref(unpaired);
	metrics_clear(&metrics);
	metrics_clear(&old);
	return measurement;
}

/* What a test's own lines found against it stays, and with it the test's code. */
static void keep_objections(struct result *result)
{
	size_t steps = 0;

	for (size_t i = 0; i < result->measurement_count; i++) {
		struct measurement step = result->measurements[i];
		size_t kept = 0;

		for (size_t j = 0; j < step.finding_count; j++) {
			if (step.findings[j].code == CODE_PASS)
				finding_clear(&step.findings[j]);
			else
				step.findings[kept++] = step.findings[j];
		}
		step.finding_count = kept;
		step.compared = false;
		if (kept)
			result->measurements[steps++] = step;
		else
			measurement_clear(&step);
	}
	result->measurement_count = steps;
	while (result->stored_metric_count) {
		free(result->stored_metrics[--result->stored_metric_count].name);
		free(result->stored_metrics[result->stored_metric_count].json);
	}
	free(result->stored_metrics);
	result->stored_metrics = NULL;
}

static void replace(struct result *result, const struct result *old, double slowdown)
{
	if (!result_was_judged(result) && result->code != CODE_PASS &&
	    result->code != CODE_FLAKYPASS)
		return;
	struct measurement measurement = set_beside(result, old, slowdown);

	keep_objections(result);
	for (size_t i = 0; i < measurement.finding_count; i++) {
		const struct finding *finding = &measurement.findings[i];

		if (code_combine(result->code, finding->code) == result->code)
			continue;
		free(result->reason);
		result->code = finding->code;
		result->reason = xstrdup(finding->cause);
	}
	if (measurement.finding_count)
		*APPEND(result->measurements, result->measurement_count) = measurement;
	else
		measurement_clear(&measurement);
}

static int by_name(const void *key, const void *item)
{
	const struct result *a = key, *b = *(const struct result *const *)item;

	return result_compare(a, b);
}

void difference_take(struct run_record *run, const struct run_record *old, double slowdown)
{
	const struct result **sorted = run_record_sorted(old);
	bool *paired = xcalloc(old->count, sizeof(bool));

	for (size_t i = 0; i < run->count; i++) {
		const struct result **same = bsearch(&run->results[i], sorted, old->count,
						     sizeof(const struct result *), by_name);

		if (same)
			paired[same - sorted] = true;
		replace(&run->results[i], same ? *same : NULL, slowdown);
	}
	for (size_t i = 0; i < old->count; i++)
		if (!paired[i] && sorted[i]->measurement_count)
			strlist_adopt(&run->comparison.gone_tests, result_name(sorted[i]));
	free(paired);
	free(sorted);
}

static bool all_ran_on(const struct run_record *run, const char *fingerprint)
{
	for (size_t i = 0; i < run->host_count; i++)
		if (!run->hosts[i].fingerprint ||
		    strcmp(run->hosts[i].fingerprint, fingerprint) != 0)
			return false;
	return run->host_count > 0;
}

bool difference_is_fair(const struct run_record *run, const struct run_record *old)
{
	const char *fingerprint = run->host_count ? run->hosts->fingerprint : NULL;

	return fingerprint && all_ran_on(run, fingerprint) && all_ran_on(old, fingerprint);
}
