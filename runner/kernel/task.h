/* A thread's scheduling settings that need no privilege. */
#ifndef KERNEL_TASK_H
#define KERNEL_TASK_H

#include "kernel/proc.h"

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Asks for time slices of this length, or of the default with 0. Since Linux 6.12 a thread with
 * shorter slices than the others gets the CPU as soon as it wakes, but no larger share of it.
 * The thread keeps its scheduling policy. */
void task_set_slice(pid_t thread, int64_t slice_ns);

#define PROMPT_SLICE_NS INT64_C(100000) /* the shortest */

void task_pin(pid_t thread, int cpu);

/* The n-th CPU of a set, going round. */
int cpus_nth(const cpu_set_t *cpus, unsigned n);

/* The lowest nice value that this process may take. */
int task_best_nice(void);

#endif
