/* Events by name. */
#ifndef COUNTERS_EVENTS_H
#define COUNTERS_EVENTS_H

#include "base/error.h"
#include "base/strlist.h"
#include "counters/event.h"

#include <sched.h>

/* Encodes a libpfm4, generic or llvm-exegesis name for the kind of core in `cpus`. False when the
 * name is no event. */
bool event_encode(const char *name, const cpu_set_t *cpus, struct event *out);

/* On a hybrid CPU, aims a generic or raw event at the kind of core in `cpus`. */
void event_bind(struct event *event, const cpu_set_t *cpus);

/* The event name that `name` is probably a misspelling of, or NULL. The caller frees it. */
char *event_suggest(const char *name);

/* Whether `name`, which is no event here, is one on other machines: with another CPU, with perf or
 * with libpfm4. If so, `why` gets the cause and the remedy. */
bool event_is_foreign(const char *name, struct error *why);

/* What this process can count, by generic name. */
struct event_survey {
	struct strlist hardware, software;
	/* For the first name of each kind that is refused, as events_probe says it; else NULL. */
	struct error *hardware_refusal, *software_refusal;
	struct strlist tables; /* libpfm4's tables of this CPU's own names: "NAME (N events)" */
	struct error *tables_refusal; /* when there is no libpfm4 */
};

void events_survey(struct event_survey *out, const cpu_set_t *cpus);
void event_survey_clear(struct event_survey *survey);

#endif
