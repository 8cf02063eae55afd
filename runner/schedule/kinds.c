#include "schedule/kinds.h"

#include "base/file.h"
#include "counters/pmu.h"
#include "kernel/machine.h"

#include <stdlib.h>

/* Favoured cores lie up to 5% apart, and cores of two designs behind one PMU 25% or more. */
#define LEAST_RATIO 0.85

static double read_number(unsigned cpu, const char *name)
{
	char *path = xasprintf("%s/sys/devices/system/cpu/cpu%u/%s", machine_root(), cpu, name);
	char text[32];

	file_peek(path, text, sizeof(text));
	free(path);
	return strtod(text, NULL);
}

void kinds_read(const unsigned *cpus, unsigned count, struct core_traits *traits)
{
	struct core_pmus pmus;

	core_pmus_read(&pmus);
	for (unsigned i = 0; i < count; i++) {
		cpu_set_t one = {0};

		CPU_SET(cpus[i], &one);

		const struct core_pmu *pmu = core_pmus_choose(&pmus, &one);

		traits[i] = (struct core_traits){
			.pmu = pmu ? pmu->type : 0,
			.capacity = read_number(cpus[i], "cpu_capacity"),
			.max_khz = read_number(cpus[i], "cpufreq/cpuinfo_max_freq"),
		};
	}
}

struct ranked {
	unsigned index;
	uint32_t pmu;
	double speed;
};

/* The fastest first. Intel's performance cores have the lower PMU type. */
static int compare_ranked(const void *first, const void *second)
{
	const struct ranked *a = first, *b = second;

	if (a->speed != b->speed)
		return a->speed > b->speed ? -1 : 1;
	return (a->pmu > b->pmu) - (a->pmu < b->pmu);
}

/* Capacities say more than frequencies, but most kernels for x86 give every core the same. A
 * figure that some core lacks says nothing. */
static struct ranked *rank(const struct core_traits *traits, unsigned count)
{
	struct ranked *ranked = xcalloc(count, sizeof(*ranked));
	bool capacities_differ = false, has_capacity = true, has_khz = true;

	for (unsigned i = 0; i < count; i++) {
		capacities_differ |= traits[i].capacity != traits[0].capacity;
		has_capacity &= traits[i].capacity > 0;
		has_khz &= traits[i].max_khz > 0;
	}
	for (unsigned i = 0; i < count; i++) {
		ranked[i] = (struct ranked){.index = i, .pmu = traits[i].pmu};
		if (has_capacity && capacities_differ)
			ranked[i].speed = traits[i].capacity;
		else if (has_khz)
			ranked[i].speed = traits[i].max_khz;
	}
	qsort(ranked, count, sizeof(*ranked), compare_ranked);
	return ranked;
}

void kinds_assign(const struct core_traits *traits, unsigned count, unsigned *kinds)
{
	struct ranked *ranked = rank(traits, count);
	unsigned kind_count = 0;

	for (unsigned i = 0; i < count; i++) {
		const struct ranked *core = &ranked[i], *faster = NULL;

		for (unsigned j = i; !faster && j-- > 0;)
			if (ranked[j].pmu == core->pmu)
				faster = &ranked[j];
		kinds[core->index] = faster && core->speed >= LEAST_RATIO * faster->speed
					     ? kinds[faster->index]
					     : kind_count++;
	}
	free(ranked);
}
