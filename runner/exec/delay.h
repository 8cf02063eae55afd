/* How long other processes kept a pipeline's commands waiting for a CPU. */
#ifndef EXEC_DELAY_H
#define EXEC_DELAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct task_times {
	int64_t run_ns, delay_ns; /* on a CPU, and waiting for one */
};

/* Reads the kernel's record of one thread, which may be a zombie. False when there is none.
 * It does not allocate. */
bool task_read_times(pid_t thread, struct task_times *times);

/* One finished command. */
struct delay_usage {
	bool watched;
	struct task_times main; /* of its first thread */
	int64_t total_cpu_ns;   /* with its other threads and its children */
};

/* False for compilers, linkers, FileCheck and the like, whose speed no test judges. */
bool delay_matters(const char *program);

/* Whether threads or children did any of its work. */
bool delay_is_partial(const struct delay_usage *command);

/* The longest delay of a watched command that the pipeline's own work cannot explain. */
int64_t delay_from_outside(const struct delay_usage *commands, size_t count, unsigned cpus);

#endif
