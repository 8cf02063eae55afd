/* What there is to judge in a step, which grows with the metrics that its launches report. */
#ifndef MEASURE_CLAIMS_H
#define MEASURE_CLAIMS_H

#include "measure/metric_set.h"

/* One claim for each of the step's lines. A wildcard's becomes that of its first match. */
void claims_start(struct metric_set *metrics);

/* Brings the claims up to date with the metrics, and with the sides that each was seen on. */
void claims_update(struct metric_set *metrics);

/* Adds a finding for each compared metric that only the baseline reported. */
void claims_list_gone(const struct metric_set *metrics, struct measurement *measurement);

/* The number of claims, in this step and its like, that share one chance of a false FAIL. */
unsigned claims_family(const struct metric_set *metrics);

void claims_clear(struct metric_set *metrics);

#endif
