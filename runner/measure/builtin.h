/* The metrics that every launch has, without perf events or privileges. */
#ifndef MEASURE_BUILTIN_H
#define MEASURE_BUILTIN_H

#include "judge/series.h"
#include "measure/launch.h"

struct builtin {
	const char *name;
	enum metric_kind kind;
	enum dimension dimension;
	size_t offsets[2]; /* it is the sum of these doubles in a launch's report; 0 is none */
};

/* NULL for any other name. */
const struct builtin *builtin_find(const char *name);
double builtin_value(const struct builtin *builtin, const struct launch_report *report);
void builtin_add_names(struct strlist *names);

#endif
