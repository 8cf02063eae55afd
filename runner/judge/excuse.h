/* Whether a test that failed on the real clock did so beside interference. Pure. */
#ifndef JUDGE_EXCUSE_H
#define JUDGE_EXCUSE_H

#include "base/error.h"

#include <stdbool.h>

struct disturbance {
	/* Of its commands, without compilers. */
	double wall_s, delay_s;
	bool hidden_tasks; /* threads or children, whose waits are not in `delay_s` */

	/* Over a window that holds the compilers too. */
	unsigned cpus;
	double window_s, own_cpu_s, foreign_s, steal_s, throttled_s;
	double pressure_s; /* in which any task of the machine waited for a CPU */
	double core_speed; /* afterwards, where 1 is a core that nobody shares */
};

/* Sets `excuse` to a phrase that names the interference, or leaves it alone and returns false.
 * When a run on the corrected clock can follow, an excuse cannot hide a fault, and a hint is
 * enough.
 */
bool excuse_find(const struct disturbance *seen, bool may_correct, struct error *excuse);

#endif
