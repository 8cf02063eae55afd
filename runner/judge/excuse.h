/* Whether the failure of a test that judges its own timing can be put down to interference. Pure.
 */
#ifndef JUDGE_EXCUSE_H
#define JUDGE_EXCUSE_H

#include "base/error.h"

#include <stdbool.h>

struct disturbance {
	/* Of its commands, without compilers. */
	double wall_s, delay_s;
	bool hidden_tasks; /* threads or children, whose waits are not in `delay_s` */

	/* Of its CPUs, over a window that holds the compilers too. */
	unsigned cpus;
	double window_s, foreign_s, steal_s, throttled_s;
};

/* Sets `excuse` to a phrase that names the interference, or leaves it alone and returns false. */
bool excuse_find(const struct disturbance *seen, struct error *excuse);

#endif
