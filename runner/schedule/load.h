/* Foreign load over a short window, and how long to wait for it to pass. Pure. */
#ifndef SCHEDULE_LOAD_H
#define SCHEDULE_LOAD_H

#include "base/clock.h"
#include "kernel/machine.h"

/* Two steps of /proc/stat: the least that tells a busy CPU from an idle one. */
#define LOAD_FIRST_WINDOW_NS (20 * NS_PER_MS)
#define LOAD_WINDOW_NS (50 * NS_PER_MS)
/* Load that has outlasted this much waiting is steady. */
#define LOAD_STEADY_NS NS_PER_S

struct load_window {
	struct machine_reading start, end;
	cpu_set_t shared;   /* where this run's ordinary tests may have run meanwhile */
	cpu_set_t reserved; /* the same for its tests that have cores */
};

/* Updates each CPU's estimate of foreign load, from 0 to 1. */
void load_estimate(const struct load_window *window, double *busy);

/* True when the run kept off these CPUs and no signal shows anyone else. */
bool load_is_quiet(const struct load_window *window, const cpu_set_t *cpus);

/* The whole run's waiting for quiet. Waits that overlap count once. */
struct patience {
	int64_t left_ns;
	int64_t in_vain_ns; /* waited since a window was last quiet */
	int64_t paid_until_ns;
};

/* After a window: whether to watch for another LOAD_WINDOW_NS, which the budget then loses. */
bool patience_waits(struct patience *patience, bool quiet, int64_t now_ns, int64_t deadline_ns);

#endif
