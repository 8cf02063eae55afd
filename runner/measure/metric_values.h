/* A launch's values, sorted into a step's metrics. */
#ifndef MEASURE_METRIC_VALUES_H
#define MEASURE_METRIC_VALUES_H

#include "measure/metric_set.h"

/* Adds a launch's values. Returns 1 when every expectation that can be judged got a valid one, 0
 * when not, and -1 when a metric's unit is inconsistent. */
int metric_set_add(struct metric_set *metrics, uint32_t launch, const struct launch_report *report,
		   const struct readings *readings, struct error *err);

#endif
