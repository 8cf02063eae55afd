/* The kernel's performance monitoring units (PMUs), and why it refuses an event. */
#ifndef MEASURE_PMU_H
#define MEASURE_PMU_H

#include "measure/counters.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

struct core_pmus {
	unsigned count; /* one for each kind of core; 0 when the machine has no hardware counters */
	uint32_t type;  /* of the kind that has most of the CPUs asked about */
};

/* `folder` is laid out as PMU_FOLDER is. `cpus` may be NULL. */
struct core_pmus core_pmus_read(const char *folder, const cpu_set_t *cpus);

/* On a hybrid CPU, aims a generic or raw event at the kind of core in `pmus`. */
void event_bind(struct event *event, struct core_pmus pmus);

bool event_is_hardware(const struct event *event);

/* What is known when perf_event_open fails. */
struct refusal {
	int code;         /* its errno */
	long paranoid;    /* perf_event_paranoid */
	bool has_pmu;     /* for hardware events */
	bool opens_alone; /* the event was refused only as a member of its group */
};

/* Sets the cause and, after "; ", the remedy. */
void refusal_explain(const struct event *event, struct refusal refusal, struct error *err);

#endif
