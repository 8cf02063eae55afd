/* The growth() lines of a scan, judged once all of its points are measured. */
#ifndef RUN_GROWTH_H
#define RUN_GROWTH_H

#include "record/result.h"
#include "script/plan.h"

/* `points` are the scan's actions, whose measurements are the result's from `from` on. Adds a
 * measurement with a finding for each line. */
void growth_judge(struct result *result, size_t from, const struct action *points, size_t count);

#endif
