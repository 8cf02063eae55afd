/* The physical cores that this process may use. A zeroed struct has none. */
#ifndef SCHEDULE_TOPOLOGY_H
#define SCHEDULE_TOPOLOGY_H

#include "schedule/cpus.h"

struct hwloc_topology;

struct core {
	unsigned cpu;       /* its first usable CPU, where a test runs */
	unsigned kind;      /* 0 is the fastest */
	cpu_set_t siblings; /* all its CPUs, usable or not */
};

struct topology {
	struct core *cores; /* owned; neighbours in the machine are neighbours here */
	unsigned core_count, kind_count;
};

/* The calling process's affinity. */
void cpus_usable(cpu_set_t *usable);

/* One job for each usable CPU, within the quota (0 for none). */
unsigned topology_default_jobs(const cpu_set_t *usable, double quota_cpus);

/* Asks hwloc. A usable CPU that it does not know is a core of its own. */
void topology_load(struct topology *topology, const cpu_set_t *usable);

/* The same from a loaded hwloc topology, or from NULL when there is none. `kinds` has a
 * kind for each of its cores, or is NULL when they are alike. */
void topology_read(struct topology *topology, struct hwloc_topology *machine, const unsigned *kinds,
		   const cpu_set_t *usable);

unsigned topology_kind_size(const struct topology *topology, unsigned kind);

/* The most cores that are of one kind. */
unsigned topology_largest_kind(const struct topology *topology);

void topology_clear(struct topology *topology);

#endif
