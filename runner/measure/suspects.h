/* Has a Google Benchmark program run only the benchmarks whose verdict is still open. */
#ifndef MEASURE_SUSPECTS_H
#define MEASURE_SUSPECTS_H

#include "measure/metric_set.h"

/* The library's default for --benchmark_filter. */
#define FILTER_VARIABLE "BENCHMARK_FILTER"

/* Whether launches that leave out some benchmarks are as good for the rest. `env` is the
 * command's. */
bool suspects_can_be_chosen(const struct metric_set *metrics, const struct strlist *env);

/* A filter for the benchmarks of the metrics that are not `left_out`. The caller frees it. NULL
 * when it would leave out no benchmark, or be too long. */
char *suspects_filter(const struct metric_set *metrics);

#endif
