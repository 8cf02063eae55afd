/* How long other processes kept a pipeline's commands waiting for a CPU. */
#ifndef EXEC_DELAY_H
#define EXEC_DELAY_H

#include "kernel/proc.h"

#include <stddef.h>

/* One finished command. */
struct delay_usage {
	bool watched;
	struct task_times main; /* of its first thread */
	int64_t total_cpu_ns;   /* with its other threads and its children */
};

/* Whether threads or children did any of its work. */
bool delay_is_partial(const struct delay_usage *command);

/* The longest delay of a watched command that the pipeline's own work cannot explain. */
int64_t delay_from_outside(const struct delay_usage *commands, size_t count, unsigned cpus);

#endif
