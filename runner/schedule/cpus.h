/* Sets of CPUs: what <sched.h> lacks. A zeroed set is empty. */
#ifndef SCHEDULE_CPUS_H
#define SCHEDULE_CPUS_H

#include <sched.h>
#include <stdbool.h>

static inline bool cpus_overlap(const cpu_set_t *a, const cpu_set_t *b)
{
	cpu_set_t both;

	CPU_AND(&both, a, b);
	return CPU_COUNT(&both) > 0;
}

static inline void cpus_add(cpu_set_t *set, const cpu_set_t *more)
{
	CPU_OR(set, set, more);
}

static inline void cpus_remove(cpu_set_t *set, const cpu_set_t *unwanted)
{
	cpu_set_t both;

	CPU_AND(&both, set, unwanted);
	CPU_XOR(set, set, &both);
}

/* Keeps the `count` lowest. */
static inline void cpus_keep(cpu_set_t *set, unsigned count)
{
	for (unsigned cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, set) && ++seen > count)
			CPU_CLR(cpu, set);
}

#endif
