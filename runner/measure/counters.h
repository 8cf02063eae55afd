/* Hardware and software events, counted in one perf group for each sample. */
#ifndef MEASURE_COUNTERS_H
#define MEASURE_COUNTERS_H

#include "base/error.h"
#include "base/strlist.h"
#include "base/units.h"

#include <sched.h>
#include <stdint.h>
#include <sys/types.h>

enum {
	COUNTER_LIMIT = 16
};

/* An encoded event. Plain data, which can be sent to another process. */
struct event {
	char name[64]; /* for messages; a long one is cut */
	uint32_t type;
	uint64_t config, config1, config2;
	bool exclude_user, exclude_kernel;
	enum dimension dimension;
	double scale; /* base units for one count */
};

struct event_list {
	struct event items[COUNTER_LIMIT];
	size_t count;
};

/* Encodes a libpfm4, generic or llvm-exegesis name for the kind of core in `cpus`. False when the
 * name is no event. */
bool event_encode(const char *name, const cpu_set_t *cpus, struct event *out);

/* The event name that `name` is probably a misspelling of, or NULL. The caller frees it. */
char *event_suggest(const char *name);

/* Whether `name`, which is no event here, is one on other machines: with another CPU, with perf or
 * with libpfm4. If so, `why` gets the cause and, after "; ", the remedy. */
bool event_is_foreign(const char *name, struct error *why);

/* Tries the events as one group. An error gives the cause and, after "; ", the remedy. */
int events_probe(const struct event_list *events, struct error *err);

/* What this process can count, by generic name. */
struct event_survey {
	struct strlist hardware, software;
	/* For the first name of each kind that is refused, as events_probe says it; else NULL. */
	char *hardware_refusal, *software_refusal;
	struct strlist tables; /* libpfm4's tables of this CPU's own names: "NAME (N events)" */
	char *tables_refusal;  /* when there is no libpfm4 */
};

void events_survey(struct event_survey *out, const cpu_set_t *cpus);
void event_survey_clear(struct event_survey *survey);

struct counters {
	int fds[COUNTER_LIMIT];
	size_t count; /* 0: nothing is open */
};

/* Counts `child` and its descendants from its next exec on, or from now without `at_exec`. */
int counters_attach(struct counters *counters, const struct event_list *events, pid_t child,
		    bool at_exec, struct error *err);

/* Fills one raw count for each event. Fails for a multiplexed, partial or missing count. */
int counters_read(const struct counters *counters, uint64_t *counts, struct error *err);

void counters_clear(struct counters *counters);

#endif
