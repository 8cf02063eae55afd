/* How to launch a command when load leaves plain launches in doubt. Pure. */
#ifndef JUDGE_ESCALATION_H
#define JUDGE_ESCALATION_H

#include "judge/series.h"

/* Whether launches in a mode give true values of a metric. */
bool escalation_suits(enum launch_mode mode, enum metric_kind kind);

/* The mode with the narrowest brackets, going by the traits that are known so far. */
enum launch_mode escalation_mode(const struct evidence *evidence, bool has_baseline, unsigned cpus,
				 enum metric_kind kind);

/* The mode of the unmeasured run that finds a command's traits. */
enum launch_mode escalation_probe_mode(const struct traits *traits, unsigned cpus);

#endif
