/* A launch's output, read and sorted into the step's metrics. A fault in it ends the step, so the
 * only values that the judge finds missing are those that the machine spoilt. */
#ifndef MEASURE_HARVEST_H
#define MEASURE_HARVEST_H

#include "measure/metric_set.h"
#include "measure/supervisor.h"

struct harvest {
	const struct supervisor *supervisor;
	struct metric_set *metrics;
	struct measurement *measurement;
};

/* For the measurement's last launch. Returns 1 when every expectation that can be judged got a
 * valid value, 0 when not, and -1 with the fault in `failure`. */
int harvest_launch(struct harvest *harvest, const struct launch_report *report,
		   struct outcome *failure);

void harvest_clear(struct harvest *harvest);

#endif
