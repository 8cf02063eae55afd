#include "supervisor/standard.h"

#include <string.h>

#define AT(field) offsetof(struct launch_report, field)

static const struct standard_metric standards[] = {
	{"wall", METRIC_WALL, DIMENSION_TIME, {AT(launch.wall_s)}},
	{"user", METRIC_EFFORT, DIMENSION_TIME, {AT(user_s)}},
	{"sys", METRIC_EFFORT, DIMENSION_TIME, {AT(sys_s)}},
	{"cpu", METRIC_EFFORT, DIMENSION_TIME, {AT(launch.cpu_s)}},
	{"max-rss", METRIC_EXACT, DIMENSION_BYTES, {AT(max_rss_bytes)}},
	{"page-faults", METRIC_EXACT, DIMENSION_COUNT, {AT(minor_faults), AT(major_faults)}},
	{"minor-faults", METRIC_EXACT, DIMENSION_COUNT, {AT(minor_faults)}},
	{"major-faults", METRIC_EXACT, DIMENSION_COUNT, {AT(major_faults)}},
	{"context-switches",
	 METRIC_SWITCHES,
	 DIMENSION_COUNT,
	 {AT(launch.voluntary_switches), AT(launch.involuntary_switches)}},
};

const struct standard_metric *standard_find(const char *name)
{
	/* perf's short names. */
	if (strcasecmp(name, "cs") == 0)
		name = "context-switches";
	if (strcasecmp(name, "faults") == 0)
		name = "page-faults";
	for (size_t i = 0; i < COUNT_OF(standards); i++)
		if (strcasecmp(name, standards[i].name) == 0)
			return &standards[i];
	return NULL;
}

double standard_value(const struct standard_metric *standard, const struct launch_report *report)
{
	double sum = 0;

	for (size_t i = 0; i < COUNT_OF(standard->offsets) && standard->offsets[i]; i++)
		sum += *(const double *)((const char *)report + standard->offsets[i]);
	return sum;
}

void standard_add_names(struct strlist *names)
{
	for (size_t i = 0; i < COUNT_OF(standards); i++)
		strlist_add(names, standards[i].name);
}
