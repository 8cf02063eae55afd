/* The kernel's performance monitoring units (PMUs), and why it refuses an event. */
#ifndef COUNTERS_PMU_H
#define COUNTERS_PMU_H

#include "base/error.h"
#include "counters/event.h"

#include <limits.h>
#include <sched.h>

enum {
	CORE_PMU_LIMIT = 8
};

struct core_pmu {
	char name[NAME_MAX + 1];
	uint32_t type;
	cpu_set_t cpus; /* empty where it does not say */
};

/* One for each kind of core; none when the machine has no hardware counters. */
struct core_pmus {
	struct core_pmu items[CORE_PMU_LIMIT];
	unsigned count;
};

void core_pmus_read(struct core_pmus *pmus);

/* On a hybrid CPU, the PMU that has most of `cpus`, which may be NULL. Otherwise NULL. */
const struct core_pmu *core_pmus_choose(const struct core_pmus *pmus, const cpu_set_t *cpus);

/* Fills in the PMU's own code for a generic event, if it lists one, as Arm's do. */
bool core_pmu_find_code(const struct core_pmu *pmu, const struct event *event, uint64_t *code);

bool event_is_hardware(const struct event *event);

/* What is known when perf_event_open fails. */
struct refusal {
	int code;         /* its errno */
	long paranoid;    /* perf_event_paranoid */
	bool has_pmu;     /* for hardware events */
	bool opens_alone; /* the event was refused only as a member of its group */
};

/* Sets the cause and the remedy. */
void refusal_explain(const struct event *event, struct refusal refusal, struct error *err);

/* The same for a kernel without perf events. */
void refusal_explain_no_perf(struct error *err);

#endif
