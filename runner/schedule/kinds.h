/* Which cores are of one kind. hwloc makes a kind of each maximum frequency, although the cores of
 * one chip often differ a little in that. */
#ifndef SCHEDULE_KINDS_H
#define SCHEDULE_KINDS_H

#include <stdint.h>

/* What is known of a core. 0 stands for unknown. */
struct core_traits {
	uint32_t pmu;    /* its PMU's type, where the machine has several */
	double capacity; /* the kernel's rating of its speed */
	double max_khz;
};

/* For the core of each of the CPUs, from sysfs. */
void kinds_read(const unsigned *cpus, unsigned count, struct core_traits *traits);

/* Numbers each core's kind, from 0 for the fastest. Cores are of one kind when they have the same
 * PMU, and no gap of more than 15% lies between their speeds. */
void kinds_assign(const struct core_traits *traits, unsigned count, unsigned *kinds);

#endif
