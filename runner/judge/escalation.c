#include "judge/escalation.h"

bool escalation_suits(enum launch_mode mode, enum metric_kind kind)
{
	return mode == LAUNCH_PLAIN || kind == METRIC_WALL || kind == METRIC_DURATION ||
	       kind == METRIC_OPAQUE;
}

enum launch_mode escalation_mode(const struct evidence *evidence, bool has_baseline, unsigned cpus,
				 enum metric_kind kind)
{
	const struct traits *own = &evidence->traits[0], *other = &evidence->traits[has_baseline];
	bool several_tasks = own->several_tasks || other->several_tasks;
	/* A lone thread's waits are on record, and so are those of each region that it reports. */
	bool needs_clock = several_tasks || own->may_have_deadline || other->may_have_deadline ||
			   own->waits_outside || other->waits_outside;

	if (!own->probed || own->bypass || other->bypass || !needs_clock ||
	    !escalation_suits(LAUNCH_CORRECTED, kind))
		return LAUNCH_PLAIN;
	if (several_tasks && cpus > 1 && !own->refuses[LAUNCH_PACED] &&
	    !other->refuses[LAUNCH_PACED])
		return LAUNCH_PACED;
	return own->refuses[LAUNCH_CORRECTED] || other->refuses[LAUNCH_CORRECTED]
		       ? LAUNCH_PLAIN
		       : LAUNCH_CORRECTED;
}

enum launch_mode escalation_probe_mode(const struct traits *traits, unsigned cpus)
{
	return cpus > 1 && !traits->refuses[LAUNCH_PACED] ? LAUNCH_PACED : LAUNCH_CORRECTED;
}
