#include "schedule/topology.h"

#include "base/mem.h"
#include "kernel/machine.h"
#include "schedule/kinds.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

void cpus_usable(cpu_set_t *usable)
{
	if (sched_getaffinity(0, sizeof(*usable), usable) == 0)
		return;
	/* The kernel's mask is wider than a cpu_set_t. */
	CPU_ZERO(usable);
	for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
		CPU_SET(cpu, usable);
}

unsigned topology_default_jobs(const cpu_set_t *usable, double quota_cpus)
{
	unsigned count = (unsigned)CPU_COUNT(usable);

	return quota_cpus > 0 && quota_cpus < count ? (unsigned)ceil(quota_cpus) : count;
}

/* Adds the core if one of its CPUs is among those `left`, and takes them out. */
static void add_core(struct topology *topology, const cpu_set_t *siblings, unsigned kind,
		     cpu_set_t *left)
{
	for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, siblings) || !CPU_ISSET(cpu, left))
			continue;
		*APPEND(topology->cores, topology->core_count) =
			(struct core){.cpu = cpu, .kind = kind, .siblings = *siblings};
		if (topology->kind_count <= kind)
			topology->kind_count = kind + 1;
		cpus_remove(left, siblings);
		return;
	}
}

/* Renumbers the kinds so that each has a core. */
static void close_gaps(struct topology *topology)
{
	for (unsigned kind = topology->kind_count; kind-- > 0;) {
		if (topology_kind_size(topology, kind))
			continue;
		for (unsigned i = 0; i < topology->core_count; i++)
			topology->cores[i].kind -= topology->cores[i].kind > kind;
		topology->kind_count--;
	}
}

void topology_read(struct topology *topology, hwloc_topology_t machine, const unsigned *kinds,
		   const cpu_set_t *usable)
{
	cpu_set_t left = *usable, siblings;
	hwloc_obj_t core = NULL;

	*topology = (struct topology){0};
	while (machine && (core = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_CORE, core))) {
		hwloc_cpuset_to_glibc_sched_affinity(machine, core->cpuset, &siblings,
						     sizeof(siblings));
		add_core(topology, &siblings, kinds ? kinds[core->logical_index] : 0, &left);
	}
	for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &left))
			continue;
		CPU_ZERO(&siblings);
		CPU_SET(cpu, &siblings);
		add_core(topology, &siblings, 0, &left);
	}
	close_gaps(topology);
}

static bool load_cores(hwloc_topology_t machine)
{
	/* A sibling outside our cpuset still shares the core. */
#if HWLOC_API_VERSION < 0x20100
	hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
#else
	hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	/* It visits every CPU, which would disturb those that others have reserved. */
	hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#endif
	hwloc_topology_set_all_types_filter(machine, HWLOC_TYPE_FILTER_KEEP_NONE);
	hwloc_topology_set_type_filter(machine, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_type_filter(machine, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
	return hwloc_topology_load(machine) == 0;
}

/* The kind of each of hwloc's cores, or NULL for a machine that sysfs does not describe. */
static unsigned *find_kinds(hwloc_topology_t machine)
{
	int count = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE);

	if (count < 1 || (!hwloc_topology_is_thissystem(machine) && !*machine_root()))
		return NULL;

	unsigned *cpus = xcalloc(count, sizeof(*cpus)), *kinds = xcalloc(count, sizeof(*kinds));
	struct core_traits *traits = xcalloc(count, sizeof(*traits));

	for (int i = 0; i < count; i++)
		cpus[i] = hwloc_bitmap_first(
			hwloc_get_obj_by_type(machine, HWLOC_OBJ_CORE, i)->cpuset);
	kinds_read(cpus, count, traits);
	kinds_assign(traits, count, kinds);
	free(traits);
	free(cpus);
	return kinds;
}

void topology_load(struct topology *topology, const cpu_set_t *usable)
{
	hwloc_topology_t machine;

	if (hwloc_topology_init(&machine) < 0) {
		topology_read(topology, NULL, NULL, usable);
		return;
	}

	bool loaded = load_cores(machine);
	unsigned *kinds = loaded ? find_kinds(machine) : NULL;

	topology_read(topology, loaded ? machine : NULL, kinds, usable);
	free(kinds);
	hwloc_topology_destroy(machine);
}

unsigned topology_kind_size(const struct topology *topology, unsigned kind)
{
	unsigned size = 0;

	for (unsigned i = 0; i < topology->core_count; i++)
		size += topology->cores[i].kind == kind;
	return size;
}

unsigned topology_largest_kind(const struct topology *topology)
{
	unsigned largest = 0;

	for (unsigned kind = 0; kind < topology->kind_count; kind++) {
		unsigned size = topology_kind_size(topology, kind);

		largest = size > largest ? size : largest;
	}
	return largest;
}

void topology_clear(struct topology *topology)
{
	free(topology->cores);
	*topology = (struct topology){0};
}
