#include "measure/builtin.h"

#include <string.h>

#define AT(field) offsetof(struct launch_report, field)

static const struct builtin builtins[] = {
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

const struct builtin *builtin_find(const char *name)
{
	/* perf's short names. */
	if (strcasecmp(name, "cs") == 0)
		name = "context-switches";
	if (strcasecmp(name, "faults") == 0)
		name = "page-faults";
	for (size_t i = 0; i < COUNT_OF(builtins); i++)
		if (strcasecmp(name, builtins[i].name) == 0)
			return &builtins[i];
	return NULL;
}

double builtin_value(const struct builtin *builtin, const struct launch_report *report)
{
	double sum = 0;

	for (size_t i = 0; i < COUNT_OF(builtin->offsets) && builtin->offsets[i]; i++)
		sum += *(const double *)((const char *)report + builtin->offsets[i]);
	return sum;
}

void builtin_add_names(struct strlist *names)
{
	for (size_t i = 0; i < COUNT_OF(builtins); i++)
		strlist_add(names, builtins[i].name);
}
