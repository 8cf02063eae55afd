#include "judge/escalation.h"

bool escalation_suits(enum launch_mode mode, enum metric_kind kind)
{
	if (mode == LAUNCH_PLAIN || kind == METRIC_WALL)
		return true;
	if (mode == LAUNCH_POLLED)
		return kind != METRIC_SWITCHES;
	return mode != LAUNCH_TRACED && (kind == METRIC_DURATION || kind == METRIC_OPAQUE);
}

enum launch_mode escalation_mode(const struct evidence *evidence, bool has_baseline, unsigned cpus,
				 enum metric_kind kind)
{
	const struct traits *own = &evidence->traits[0], *other = &evidence->traits[has_baseline];
	bool has_clock = !own->bypass && !other->bypass;
	bool several_tasks = own->several_tasks || other->several_tasks;
	/* A lone thread's waits are on record, and so are those of each region that it reports. */
	bool needs_clock = several_tasks || own->may_have_deadline || other->may_have_deadline ||
			   own->waits_outside || other->waits_outside;
	const struct {
		enum launch_mode mode;
		bool helps;
	} modes[] = {
		{LAUNCH_PACED, has_clock && several_tasks && cpus > 1},
		{LAUNCH_CORRECTED, has_clock && needs_clock},
		{LAUNCH_TRACED, own->can_be_traced && !has_baseline},
		{LAUNCH_POLLED, own->stalled && several_tasks && cpus == 1 && kind == METRIC_WALL},
	};

	for (size_t i = 0; i < COUNT_OF(modes) && own->probed; i++) {
		enum launch_mode mode = modes[i].mode;

		if (modes[i].helps && escalation_suits(mode, kind) && !own->refuses[mode] &&
		    !other->refuses[mode])
			return mode;
	}
	return LAUNCH_PLAIN;
}
