#include "measure/criteria.h"

#include "base/text.h"
#include "script/expectation.h"
#include "script/metric_name.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The dot in WHOLE.PART, where WHOLE is reported too, as in BM_sort.cpu; else NULL. */
static const char *part_dot(const struct metric_set *metrics, const char *name)
{
	for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
		char *start = xstrndup(name, dot - name);
		const struct metric *whole = metric_set_find(metrics, start);

		free(start);
		if (whole && whole->reported)
			return dot;
	}
	return NULL;
}

/* A wildcard reaches a part only by naming it: BM_* leaves BM_sort.cpu to BM_*.cpu. */
static bool line_covers(const struct metric_set *metrics, const struct expectation *line,
			const struct metric *metric)
{
	if (!line->wildcard)
		return strcmp(line->metric, metric->name) == 0;
	if (!metric->reported || !wildcard_matches(line->metric, metric->name))
		return false;
	const char *dot = part_dot(metrics, metric->name);

	if (!dot)
		return true;
	for (const char *tail = line->metric; (tail = strchr(tail, '.')); tail++)
		if (wildcard_matches(tail, dot))
			return true;
	return false;
}

enum better {
	BETTER_UNKNOWN,
	BETTER_LOWER,
	BETTER_HIGHER,
};

/* A time is a cost whatever its bounds. A benchmark's own counters may be anything. */
static enum better which_is_better(const struct metric_set *metrics, const struct metric *metric)
{
	const struct step *step = metrics->step;
	enum dimension dimension = metric->series.dimension;
	bool has_floor = false, has_ceiling = false, named = false;

	if (dimension != DIMENSION_COUNT)
		return dimension_is_rate(dimension) ? BETTER_HIGHER : BETTER_LOWER;
	for (size_t i = 0; i < step->expectation_count; i++) {
		const struct expectation *line = &step->expectations[i];

		if (line_covers(metrics, line, metric)) {
			named = true;
			has_floor |= isfinite(line->low);
			has_ceiling |= isfinite(line->high);
		}
	}
	if (metric->reported && !metric->scale && has_floor && !has_ceiling)
		return BETTER_HIGHER;
	return named || !part_dot(metrics, metric->name) ? BETTER_LOWER : BETTER_UNKNOWN;
}

/* Whether the lack of a baseline's value makes the metric new, rather than the test wrong. */
static bool may_be_new(const struct metric_set *metrics, const struct criterion *criterion)
{
	const struct expectation *line = criterion->line;

	if (metrics->step->gate.on || !line || line->implied)
		return true;
	for (size_t i = 0; line->wildcard && i < metrics->all_count; i++)
		if (metrics->all[i]->seen_in[0] && metrics->all[i]->seen_in[1])
			return true;
	return false;
}

static void derive(const struct metric_set *metrics, struct criterion *criterion)
{
	const struct step *step = metrics->step;
	struct expectation *expectation = &criterion->expectation;
	struct metric *metric = criterion->metric;
	/* A line without bounds says with `relative` whether the gate applies to it. */
	bool gated = step->gate.on && (!criterion->line || criterion->line->relative);

	expectation_clear(expectation);
	*expectation = criterion->line ? expectation_about(criterion->line, metric->name)
				       : expectation_figure(metric->name, step->line);
	if (expectation->implied) {
		expectation->relative = step->baseline || gated;
		enum better better = gated ? which_is_better(metrics, metric) : BETTER_UNKNOWN;

		if (better != BETTER_UNKNOWN)
			expectation_gate(expectation, step->gate.slowdown, better == BETTER_HIGHER);
	}
	metric->bounded |=
		expectation_has_bounds(expectation) || (criterion->line && expectation->implied);
	if (!expectation->relative || expectation->against || metric->seen_in[1] ||
	    (step->baseline && !(metric->seen_in[0] && metrics->launches[1])) ||
	    !may_be_new(metrics, criterion))
		return;
	free(expectation->text);
	expectation->text = xstrdup(expectation->left);
	expectation->presence =
		step->gate.on || !expectation->implied ? PRESENCE_NEW : PRESENCE_USUAL;
	expectation->relative = false;
	expectation->relation = RELATION_AT_MOST;
	expectation->low = -INFINITY;
	expectation->high = INFINITY;
}

static void add_criterion(struct metric_set *metrics, const struct expectation *line,
			  struct metric *metric)
{
	struct criterion *criterion = xcalloc(1, sizeof(*criterion));

	*criterion = (struct criterion){.metric = metric, .line = line};
	if (line && line->against) {
		criterion->against = metric_set_find(metrics, line->against);
		criterion->against->bounded = true;
	}
	*APPEND(metrics->criteria, metrics->criterion_count) = criterion;
}

void criteria_start(struct metric_set *metrics)
{
	const struct step *step = metrics->step;

	for (size_t i = 0; i < step->expectation_count; i++) {
		add_criterion(metrics, &step->expectations[i],
			      metric_set_find(metrics, step->expectations[i].metric));
		derive(metrics, metrics->criteria[i]);
	}
	for (size_t i = 0; i < step->validation_count; i++)
		metric_set_find(metrics, step->validations[i].metric)->bounded = true;
}

static void add_criteria_for(struct metric_set *metrics, struct metric *metric)
{
	const struct step *step = metrics->step;
	bool stated = false, compared = false, implied = false;

	metric->has_criteria = true;
	for (size_t i = 0; i < step->expectation_count; i++) {
		const struct expectation *line = &step->expectations[i];
		struct criterion *first = metrics->criteria[i];

		if (!line_covers(metrics, line, metric))
			continue;
		stated = true;
		implied |= line->implied;
		compared |= line->relative && !line->against && line->statistic == STAT_MEAN;
		if (line->wildcard && !first->metric->reported) {
			/* The pattern itself is no longer waited for. */
			first->metric->seen = true;
			first->metric = metric;
		} else if (line->wildcard) {
			add_criterion(metrics, line, metric);
		}
	}
	if (implied || !(stated || metric->reported))
		return;
	if (!stated || (step->gate.on && (!compared || isfinite(step->gate.slowdown))))
		add_criterion(metrics, NULL, metric);
}

void criteria_update(struct metric_set *metrics)
{
	for (size_t i = 0; i < metrics->all_count; i++) {
		struct metric *metric = metrics->all[i];

		if (!metric->has_criteria && metric->seen_in[0])
			add_criteria_for(metrics, metric);
	}
	for (size_t i = 0; i < metrics->criterion_count; i++)
		derive(metrics, metrics->criteria[i]);
}

static bool would_be_compared(const struct metric_set *metrics, const struct metric *metric)
{
	const struct step *step = metrics->step;
	bool compared = step->gate.on;

	for (size_t i = 0; i < step->expectation_count; i++) {
		const struct expectation *line = &step->expectations[i];

		if (line_covers(metrics, line, metric) && !line->wildcard)
			return false; /* that line's own finding says that it is missing */
		compared |= line->relative && line_covers(metrics, line, metric);
	}
	return compared;
}

void criteria_list_gone(const struct metric_set *metrics, struct measurement *measurement)
{
	for (size_t i = 0; metrics->launches[0] && i < metrics->all_count; i++) {
		const struct metric *metric = metrics->all[i];

		if (metric->seen_in[0] || !metric->seen_in[1] || part_dot(metrics, metric->name) ||
		    !would_be_compared(metrics, metric))
			continue;
		struct expectation gone = expectation_figure(metric->name, metrics->step->line);

		gone.presence = PRESENCE_GONE;
		gone.dimension = metric->series.dimension;
		finding_start(APPEND(measurement->findings, measurement->finding_count), &gone,
			      CODE_PASS);
		expectation_clear(&gone);
	}
}

unsigned criteria_family(const struct metric_set *metrics)
{
	unsigned bounded = 0;

	for (size_t i = 0; i < metrics->criterion_count; i++) {
		const struct criterion *criterion = metrics->criteria[i];

		/* Those that were written out one by one each keep their own chance. */
		bounded +=
			expectation_has_bounds(&criterion->expectation) &&
			(metrics->step->gate.on || !criterion->line || criterion->line->wildcard);
	}
	return (bounded ?: 1) * (metrics->step->family ?: 1);
}

void criteria_clear(struct metric_set *metrics)
{
	for (size_t i = 0; i < metrics->criterion_count; i++) {
		expectation_clear(&metrics->criteria[i]->expectation);
		free(metrics->criteria[i]);
	}
	free(metrics->criteria);
}
