/* Why a comparison failed: both of its sides, sampled by perf. */
#ifndef MEASURE_PROFILE_H
#define MEASURE_PROFILE_H

#include "judge/finding.h"
#include "measure/stage.h"

/* If a figure failed against the baseline, leaves profiles in `folder`, under the test's name, and
 * adds a note on the functions that grew, or on why there is no profile. The verdict never changes.
 */
void profile_failure(struct stage *stage, struct measurement *measurement, const char *folder,
		     const char *test);

#endif
