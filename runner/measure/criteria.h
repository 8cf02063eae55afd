/* What there is to judge in a step, which grows with the metrics that its launches report. */
#ifndef MEASURE_CRITERIA_H
#define MEASURE_CRITERIA_H

#include "measure/metric_set.h"

/* One criterion for each of the step's lines. A wildcard's becomes that of its first match. */
void criteria_start(struct metric_set *metrics);

/* Brings the criteria up to date with the metrics, and with the sides that each was seen on. */
void criteria_update(struct metric_set *metrics);

/* Adds a finding for each compared metric that only the baseline reported. */
void criteria_list_gone(const struct metric_set *metrics, struct measurement *measurement);

/* The number of criteria, in this step and its like, that share one chance of a false FAIL. */
unsigned criteria_family(const struct metric_set *metrics);

void criteria_clear(struct metric_set *metrics);

#endif
