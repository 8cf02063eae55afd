/* A launch's output, read and sorted into the step's metrics. A fault in it ends the step, so the
 * only values that the judge finds missing are those that the machine spoilt. */
#ifndef MEASURE_COLLECTOR_H
#define MEASURE_COLLECTOR_H

#include "measure/metric_set.h"
#include "supervisor/supervisor.h"

/* Of the metrics that are judged. Only REPEAT's minimum can take a round so far. */
#define ROUND_SAMPLE_LIMIT 5000000

struct first_launch {
	char *summary;     /* of its output; NULL before the launch */
	struct buf output; /* as lines for a log */
};

/* Set the first three fields, and zero the rest. */
struct collector {
	struct supervisor *supervisor;
	struct metric_set *metrics;
	struct measurement *measurement;

	struct first_launch first[2]; /* of the command, and of the baseline */
	bool has_values;              /* either reported any */
	bool has_noted_cost;
	unsigned round;
	size_t earlier_samples; /* of the rounds before it */
};

/* For the measurement's last launch. Returns 1 when every expectation that can be judged got a
 * valid value, 0 when not, and -1 with the fault in `failure`. */
int collector_read(struct collector *collector, const struct launch_report *report,
		   struct outcome *failure);

void collector_clear(struct collector *collector);

#endif
