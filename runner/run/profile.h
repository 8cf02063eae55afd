/* Why a comparison failed: both of its sides, sampled by perf. */
#ifndef RUN_PROFILE_H
#define RUN_PROFILE_H

#include "run/context.h"
#include "run/stage.h"

/* If a figure failed against the baseline, leaves profiles in the options' folder and adds a note
 * on the functions that grew, or on why there is no profile. The verdict never changes. */
void profile_failure(struct context *context, struct stage *stage, struct measurement *measurement);

#endif
