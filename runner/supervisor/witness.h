/* A tiny workload of known behaviour, which shows interference that the kernel does not record: a
 * busy SMT sibling, perhaps another guest's. */
#ifndef SUPERVISOR_WITNESS_H
#define SUPERVISOR_WITNESS_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* A zeroed struct has seen nothing yet. */
struct witness {
	double best_widths[3]; /* rising; the last two may be flukes */
	double chain_ns;
};

/* Readings of one launch's cores. A zeroed struct has none. */
struct core_readings {
	double share_sum;
	unsigned count, own;
};

/* Watches the core for a millisecond, to see the best that it can do. */
void witness_calibrate(struct witness *witness);

/* Reads the throughput of this core as a part of its best, which a busy sibling cuts by up to half,
 * and returns whether it is unshared. Takes 10 microseconds. Only x86-64 gives readings. */
bool witness_read_core(struct witness *witness, struct core_readings *readings);

/* Reads the first few of the cores in turn, and leaves the caller on all of them. */
void witness_read_cores(struct witness *witness, const cpu_set_t *cpus,
			struct core_readings *readings);

/* Returns once nobody shares those cores, or after `patience_ns`. */
void witness_await_cores(struct witness *witness, const cpu_set_t *cpus, int64_t patience_ns);

#endif
