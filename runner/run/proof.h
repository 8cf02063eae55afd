/* An experiment's outcome in words. */
#ifndef RUN_PROOF_H
#define RUN_PROOF_H

#include "judge/experiment.h"

/* "delay shown", and so on. */
const char *proof_arm_name(const struct trial_record *trial);

/* Why a failure is excused; or why it stands, which is empty where that goes without saying. */
struct error proof_text(enum experiment_state state, const struct trial_record *trials,
			size_t count, const char *no_correction);

#endif
