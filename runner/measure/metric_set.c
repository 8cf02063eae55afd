#include "measure/metric_set.h"

#include "base/text.h"
#include "counters/events.h"
#include "supervisor/standard.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	SUGGESTED_NAME_LIMIT = 200
};

struct metric *metric_set_find(const struct metric_set *metrics, const char *name)
{
	const json_t *index = json_object_get(metrics->indexes, name);

	return index ? metrics->all[json_integer_value(index)] : NULL;
}

struct metric *metric_set_get(struct metric_set *metrics, const char *name)
{
	struct metric *metric = metric_set_find(metrics, name);

	if (metric)
		return metric;
	metric = xcalloc(1, sizeof(*metric));
	*metric = (struct metric){.name = xstrdup(name),
				  .series.kind = METRIC_OPAQUE,
				  .event = -1,
				  .index = metrics->all_count};
	json_object_set_new_nocheck(metrics->indexes, name,
				    json_integer((json_int_t)metric->index));
	return *APPEND(metrics->all, metrics->all_count) = metric;
}

/* Adds an event to a group, provided that the two can be counted together. */
static int join_group(struct event_list *group, const struct event *event, struct metric *metric)
{
	struct error why;

	metric->series.kind = METRIC_EFFORT;
	metric->series.dimension = event->dimension;
	if (group->count == COUNTER_LIMIT) {
		error_format(&why, "a step can count %d events", COUNTER_LIMIT);
		error_add_remedy(&why, "split it in two");
		metric->unavailable = error_copy(&why);
		return -1;
	}
	group->items[group->count++] = *event;
	if (events_probe(group, &why) == 0)
		return (int)group->count - 1;
	group->count--;
	metric->unavailable = error_copy(&why);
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
	struct metric *metric = metric_set_get(metrics, name);

	metric->standard = standard_find(name);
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
				       .indexes = json_object(),
				       .wants_output = step->source.kind != SOURCE_LINES};
	for (size_t i = 0; i < step->expectation_count; i++) {
		const struct expectation *line = &step->expectations[i];

		add_metric(metrics, line->metric, cpus, &request);
		if (line->against)
			add_metric(metrics, line->against, cpus, &request);
	}
	for (size_t i = 0; i < step->validation_count; i++)
		add_metric(metrics, step->validations[i].metric, cpus, &request);
	metrics->named_count = metrics->all_count;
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
	for (size_t i = 0; i < metrics->all_count && names.count < SUGGESTED_NAME_LIMIT; i++)
		if (metrics->all[i]->reported && metrics->all[i]->seen_in[0])
			strlist_add(&names, metrics->all[i]->name);
	size_t reported = names.count;

	standard_add_names(&names);
	const char *near = text_suggest(name, (const char *const *)names.items, names.count);
	char *event = near ? NULL : event_suggest(dot ? dot + 1 : name);

	error_format(why, "the metric '%s' never appeared", name);
	if (near || event)
		error_add_remedy(why, "did you mean '%.*s%s'?",
				 event && dot ? (int)(dot + 1 - name) : 0, name,
				 near ? near : event);
	else if (reported)
		error_add_remedy(why, "the command reports '%s'%s", names.items[0],
				 reported > 1 ? " and others" : "");
	else
		error_add_remedy(why, "print `lull-sample: %s VALUE` on stdout, or check SAMPLES",
				 name);
	free(event);
	strlist_clear(&names);
	return CODE_UNRESOLVED;
}

static enum code check_dimension(const struct metric *metric, const struct expectation *line,
				 struct error *why)
{
	enum dimension has = metric->series.dimension;

	if (line->relative || line->implied || line->presence || line->dimension == has ||
	    (line->dimension == DIMENSION_COUNT &&
	     (has == DIMENSION_CYCLES || dimension_is_rate(has))))
		return CODE_PASS;
	if (line->dimension == DIMENSION_COUNT)
		error_add_remedy(error_format(why, "the bound on '%s' has no unit", metric->name),
				 "add one, such as %s", has == DIMENSION_TIME ? "ms" : "MiB");
	else if (has == DIMENSION_COUNT)
		error_add_remedy(error_format(why, "'%s' has no unit, but its bound is in %s",
					      metric->name, dimension_name(line->dimension)),
				 "%s",
				 metric->reported && !metric->scale
					 ? "print the unit after each value"
					 : "write a plain number");
	else
		error_add_remedy(error_format(why, "'%s' is in %s, but its bound is in %s",
					      metric->name, dimension_name(has),
					      dimension_name(line->dimension)),
				 "use a matching unit");
	return CODE_UNRESOLVED;
}

static enum code check_presence(const struct metric_set *metrics, const struct metric *metric,
				struct error *why)
{
	if (metric->seen_in[0])
		return CODE_PASS;
	if (!metric->unavailable)
		return explain_absence(metrics, metric->name, why);
	*why = *metric->unavailable;
	return CODE_UNSUPPORTED;
}

enum code metric_set_check(const struct metric_set *metrics, const struct expectation *line,
			   struct error *why)
{
	const struct metric *metric = metric_set_find(metrics, line->metric);

	if ((metric->seen_in[0] || metric->unavailable) &&
	    check_dimension(metric, line, why) != CODE_PASS)
		return CODE_UNRESOLVED;
	enum code code = check_presence(metrics, metric, why);

	if (code != CODE_PASS || !line->relative)
		return code;
	if (!line->against) {
		if (metric->seen_in[1] || !metrics->launches[1])
			return CODE_PASS;
		error_add_remedy(error_format(why, "the baseline never reports '%s'", metric->name),
				 "check its command");
		return CODE_UNRESOLVED;
	}
	const struct metric *against = metric_set_find(metrics, line->against);

	code = check_presence(metrics, against, why);
	if (code != CODE_PASS || against->series.dimension == metric->series.dimension)
		return code;
	error_add_remedy(error_format(why, "'%s' is in %s, but '%s' is in %s", metric->name,
				      dimension_name(metric->series.dimension), against->name,
				      dimension_name(against->series.dimension)),
			 "compare metrics of one kind");
	return CODE_UNRESOLVED;
}

void metric_set_clear(struct metric_set *metrics)
{
	for (size_t i = 0; i < metrics->all_count; i++) {
		struct metric *metric = metrics->all[i];

		free((char *)metric->name);
		free(metric->unavailable);
		free(metric->series.items);
		free(metric->checks);
		free(metric);
	}
	free(metrics->all);
	json_decref(metrics->indexes);
	*metrics = (struct metric_set){0};
}
