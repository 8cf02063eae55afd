/* Invented machines, made with hwloc's synthetic topologies. */
#ifndef TESTS_MACHINES_H
#define TESTS_MACHINES_H

#include "testing.h"

#include "schedule/topology.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <stdio.h>

/* From a list such as "0-3,8". */
static inline cpu_set_t cpus_of(const char *list)
{
	hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();
	cpu_set_t cpus = {0};

	assert_int_equal(hwloc_bitmap_list_sscanf(bitmap, list), 0);
	for (int cpu = -1; (cpu = hwloc_bitmap_next(bitmap, cpu)) >= 0;)
		CPU_SET(cpu, &cpus);
	hwloc_bitmap_free(bitmap);
	return cpus;
}

static inline bool cpus_are(cpu_set_t cpus, const char *list)
{
	cpu_set_t expected = cpus_of(list);

	return CPU_EQUAL(&cpus, &expected);
}

static inline bool cpus_within(cpu_set_t part, const cpu_set_t *whole)
{
	cpus_remove(&part, whole);
	return !CPU_COUNT(&part);
}

/* The last `fast_cores` are of a faster kind; with 0 no kinds are known. */
static inline void machine_invent(struct topology *topology, const char *description,
				  unsigned fast_cores, const cpu_set_t *usable)
{
	hwloc_topology_t machine;

	assert_int_equal(hwloc_topology_init(&machine), 0);
	assert_int_equal(hwloc_topology_set_synthetic(machine, description), 0);
	assert_int_equal(hwloc_topology_load(machine), 0);
	unsigned cores = (unsigned)hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE);
	unsigned kinds[CPU_SETSIZE];

	for (unsigned i = 0; i < cores; i++)
		kinds[i] = i + fast_cores < cores;
	topology_read(topology, machine, fast_cores ? kinds : NULL, usable);
	hwloc_topology_destroy(machine);
}

/* From 1 to 256 CPUs, perhaps hybrid, perhaps with only a part of them usable. */
static inline void machine_at_random(struct topology *topology, cpu_set_t *usable, uint64_t *seed)
{
	unsigned packages = 1 + random_below(seed, 2), threads = 1U << random_below(seed, 3);
	unsigned cores = 1 + random_below(seed, random_below(seed, 3) ? 4 : 32);
	unsigned count = packages * cores * threads, gaps = random_below(seed, 2);
	char description[64];

	CPU_ZERO(usable);
	for (unsigned cpu = 0; cpu < count; cpu++)
		if (!gaps || random_below(seed, 3))
			CPU_SET(cpu, usable);
	CPU_SET(random_below(seed, count), usable);
	snprintf(description, sizeof(description), "pack:%u core:%u pu:%u", packages, cores,
		 threads);
	machine_invent(topology, description,
		       random_below(seed, 2) * random_below(seed, packages * cores), usable);
}

#endif
