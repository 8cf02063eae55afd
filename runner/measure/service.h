/* The servers that a step keeps up, in one tree. */
#ifndef MEASURE_SERVICE_H
#define MEASURE_SERVICE_H

#include "script/step.h"
#include "shell/shell.h"

/* A zeroed struct has none. */
struct services {
	const struct step *step; /* whose they are, or NULL */
	struct shell *shell;
	pid_t *pids; /* NULL while they are down */
};

/* These three fill *failure when they return -1. */

/* Starts them unless they are up, and waits until they are ready. */
int services_start(struct services *services, struct outcome *failure);

/* Fails when one that should be up has ended, and logs what it printed. */
int services_check(const struct services *services, struct outcome *failure);

/* Runs the step's READY: lines once, and sets *ready. */
int services_ask(const struct services *services, bool *ready, struct outcome *failure);

/* Asks their processes to end, and then kills them. They can be started again. */
void services_stop(struct services *services);

#endif
