/* The metrics that every launch has, without perf events or privileges. */
#ifndef SUPERVISOR_STANDARD_H
#define SUPERVISOR_STANDARD_H

#include "judge/series.h"
#include "supervisor/order.h"

struct standard_metric {
	const char *name;
	enum metric_kind kind;
	enum dimension dimension;
	size_t offsets[2]; /* it is the sum of these doubles in a launch's report; 0 is none */
};

/* NULL for any other name. */
const struct standard_metric *standard_find(const char *name);
double standard_value(const struct standard_metric *standard, const struct launch_report *report);
void standard_add_names(struct strlist *names);

#endif
