/* Load for --stress: busy processes that compete with the tests on every CPU, reserved or not.
 * They end with the process that started them, however it ends. */
#ifndef SCHEDULE_STRESS_H
#define SCHEDULE_STRESS_H

#include "base/error.h"

#include <sys/types.h>

/* A zeroed struct has none. */
struct stressors {
	pid_t *pids;
	size_t count;
};

/* Call before opening anything that a child must not keep open. Stop them even after a failure. */
int stressors_start(struct stressors *stressors, struct error *err);

void stressors_stop(struct stressors *stressors);

#endif
