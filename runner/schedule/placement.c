#include "schedule/placement.h"

#include "base/mem.h"

#include <stdlib.h>

struct candidate {
	double busy;
	unsigned index;
};

/* Among equals the last cores come first: the first ones serve most interrupts. */
static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->busy != b->busy)
		return a->busy < b->busy ? -1 : 1;
	return (a->index < b->index) - (a->index > b->index);
}

static double core_busy(const struct core *core, const double *busy)
{
	double sum = 0;

	for (int cpu = 0, left = CPU_COUNT(&core->siblings); left; cpu++) {
		if (CPU_ISSET(cpu, &core->siblings)) {
			sum += busy[cpu];
			left--;
		}
	}
	return sum;
}

bool placement_choose(const struct topology *topology, const double *busy, const cpu_set_t *taken,
		      unsigned count, struct reservation *out)
{
	struct candidate *candidates = xcalloc(topology->core_count, sizeof(*candidates));
	unsigned kind = 0, found = 0;

	while (kind < topology->kind_count && topology_kind_size(topology, kind) < count)
		kind++;
	for (unsigned i = 0; i < topology->core_count; i++) {
		const struct core *core = &topology->cores[i];

		if (core->kind == kind && !cpus_overlap(&core->siblings, taken))
			candidates[found++] = (struct candidate){core_busy(core, busy), i};
	}
	qsort(candidates, found, sizeof(*candidates), compare_candidates);
	*out = (struct reservation){0};
	for (unsigned i = 0; found >= count && i < count; i++) {
		const struct core *core = &topology->cores[candidates[i].index];

		CPU_SET(core->cpu, &out->cpus);
		cpus_add(&out->whole, &core->siblings);
	}
	free(candidates);
	return found >= count;
}
