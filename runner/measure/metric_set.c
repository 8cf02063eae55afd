#include "measure/metric_set.h"

#include "base/text.h"
#include "measure/standard.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct metric *metric_set_find(const struct metric_set *metrics, const char *name)
{
	for (size_t i = 0; i < metrics->count; i++)
		if (strcmp(metrics->items[i].name, name) == 0)
			return &metrics->items[i];
	return NULL;
}

/* Adds an event to a group, provided that the two can be counted together. */
static int join_group(struct event_list *group, const struct event *event, struct metric *metric)
{
	struct error why;

	metric->series.kind = METRIC_EFFORT;
	metric->series.dimension = event->dimension;
	if (group->count == COUNTER_LIMIT) {
		metric->unavailable =
			xasprintf("a step can count %d events; split it in two", COUNTER_LIMIT);
		return -1;
	}
	group->items[group->count++] = *event;
	if (events_probe(group, &why) == 0)
		return (int)group->count - 1;
	group->count--;
	metric->unavailable = xstrdup(why.text);
	return -1;
}

/* What lull.h is to count within each region. */
struct region_request {
	struct event_list events;
	struct buf text;
	bool usage;
};

/* REGION.NAME, where NAME is `cpu` or an event. */
static void resolve_in_region(struct metric *metric, const char *name, const cpu_set_t *cpus,
			      struct region_request *request)
{
	const struct standard_metric *standard = standard_find(name);
	char *line = xasprintf("\n%s ", name);
	struct event event;

	if (standard) {
		metric->scale = 1;
		metric->series.kind = standard->kind;
		metric->series.dimension = standard->dimension;
		request->usage |= standard->dimension == DIMENSION_COUNT;
	} else if (event_encode(name, cpus, &event)) {
		bool requested = strstr(buf_text(&request->text), line);

		metric->scale = event.scale;
		if (join_group(&request->events, &event, metric) >= 0 && !requested)
			buf_printf(&request->text,
				   "%s%" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d", line,
				   event.type, event.config, event.config1, event.config2,
				   event.exclude_user, event.exclude_kernel);
		request->events.count -= requested && !metric->unavailable;
	}
	free(line);
}

static void add_metric(struct metric_set *metrics, const char *name, const cpu_set_t *cpus,
		       struct region_request *request)
{
	const char *dot = strchr(name, '.');
	struct event event;

	if (metric_set_find(metrics, name))
		return;
	struct metric *metric = APPEND(metrics->items, metrics->count);

	*metric = (struct metric){.name = name, .standard = standard_find(name), .event = -1};
	if (metric->standard) {
		metric->series.kind = metric->standard->kind;
		metric->series.dimension = metric->standard->dimension;
	} else if (event_encode(name, cpus, &event)) {
		metric->event = join_group(&metrics->events, &event, metric);
	} else {
		metrics->wants_output = true;
		if (dot)
			resolve_in_region(metric, dot + 1, cpus, request);
	}
}

void metric_set_init(struct metric_set *metrics, const struct step *step, const cpu_set_t *cpus,
		     struct strlist *env)
{
	struct region_request request = {0};

	*metrics = (struct metric_set){.step = step,
				       .wants_output = step->source.kind != SOURCE_LINES};
	for (size_t i = 0; i < step->expectation_count; i++)
		add_metric(metrics, step->expectations[i].metric, cpus, &request);
	for (size_t i = 0; i < step->validation_count; i++)
		add_metric(metrics, step->validations[i].metric, cpus, &request);
	if (request.text.length)
		env_set(env, "LULL_EVENTS", request.text.data);
	if (request.usage)
		env_set(env, "LULL_USAGE", "1");
	buf_clear(&request.text);
}

static enum code explain_absence(const struct metric_set *metrics, const char *name,
				 struct error *why)
{
	const char *dot = strchr(name, '.');
	struct strlist names = {0};

	if (event_is_foreign(name, why) || (dot && event_is_foreign(dot + 1, why)))
		return CODE_UNSUPPORTED;
	strlist_add_all(&names, &metrics->names);
	standard_add_names(&names);
	const char *near = text_suggest(name, (const char *const *)names.items, names.count);
	char *event = near ? NULL : event_suggest(dot ? dot + 1 : name);

	if (near || event)
		error_format(why, "the metric '%s' never appeared; did you mean '%.*s%s'?", name,
			     event && dot ? (int)(dot + 1 - name) : 0, name, near ? near : event);
	else if (metrics->names.count)
		error_format(why, "the metric '%s' never appeared; the command reports '%s'%s",
			     name, metrics->names.items[0],
			     metrics->names.count > 1 ? " and others" : "");
	else
		error_format(why,
			     "the metric '%s' never appeared; print `lull-sample: %s VALUE` on "
			     "stdout, or check SAMPLES",
			     name, name);
	free(event);
	strlist_clear(&names);
	return CODE_UNRESOLVED;
}

static enum code check_dimension(const struct metric *metric, const struct expectation *line,
				 struct error *why)
{
	enum dimension has = metric->series.dimension;

	if (line->relative || line->dimension == has ||
	    (line->dimension == DIMENSION_COUNT && has == DIMENSION_CYCLES))
		return CODE_PASS;
	if (line->dimension == DIMENSION_COUNT)
		error_format(why, "the bound on '%s' has no unit; add one, such as %s",
			     metric->name, has == DIMENSION_TIME ? "ms" : "MiB");
	else if (has == DIMENSION_COUNT)
		error_format(why, "'%s' has no unit, but its bound is in %s; %s", metric->name,
			     dimension_name(line->dimension),
			     metric->reported && !metric->scale ? "print the unit after each value"
								: "write a plain number");
	else
		error_format(why, "'%s' is in %s, but its bound is in %s; use a matching unit",
			     metric->name, dimension_name(has), dimension_name(line->dimension));
	return CODE_UNRESOLVED;
}

enum code metric_set_check(const struct metric_set *metrics, const struct expectation *line,
			   struct error *why)
{
	const struct metric *metric = metric_set_find(metrics, line->metric);

	if (!metric->seen && !metric->unavailable)
		return explain_absence(metrics, metric->name, why);
	if (check_dimension(metric, line, why) != CODE_PASS)
		return CODE_UNRESOLVED;
	if (metric->seen)
		return CODE_PASS;
	error_format(why, "%s", metric->unavailable);
	return CODE_UNSUPPORTED;
}

void metric_set_clear(struct metric_set *metrics)
{
	for (size_t i = 0; i < metrics->count; i++) {
		free(metrics->items[i].unavailable);
		free(metrics->items[i].series.items);
		free(metrics->items[i].checks);
	}
	free(metrics->items);
	strlist_clear(&metrics->names);
	*metrics = (struct metric_set){0};
}
