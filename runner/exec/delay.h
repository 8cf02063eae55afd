/* How long other processes kept a pipeline's commands waiting for a CPU. */
#ifndef EXEC_DELAY_H
#define EXEC_DELAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One finished command. */
struct delay_usage {
	bool watched;
	int64_t main_cpu_ns, main_delay_ns; /* of its first thread */
	int64_t total_cpu_ns;               /* with its other threads and its children */
};

/* False for compilers, linkers, FileCheck and the like, whose speed no test judges. */
bool delay_matters(const char *program);

/* The longest delay of a watched command that the pipeline's own work cannot explain. */
int64_t delay_from_outside(const struct delay_usage *commands, size_t count, unsigned cpus);

#endif
