/* The metrics that a step names: where each comes from, and its values so far. */
#ifndef MEASURE_METRIC_SET_H
#define MEASURE_METRIC_SET_H

#include "judge/series.h"
#include "measure/launch.h"
#include "measure/readings.h"

struct metric {
	const char *name;                       /* the step's */
	const struct standard_metric *standard; /* one that every launch has, or NULL */
	int event;                              /* its place in the launch's group, or -1 */
	double scale;                           /* of a count within a region, else 0 */
	bool reported;                          /* printed by the test, which outranks the above */
	bool seen;
	char *unavailable; /* why its event cannot be counted, or NULL */
	struct series series;
	double *checks; /* for each item of the series, its value for each VALIDATE line */
};

struct metric_set {
	const struct step *step;
	struct metric *items;
	size_t count;
	struct event_list events; /* counted over each launch */
	struct strlist names;     /* some that the test has reported, for suggestions */
	bool wants_output;        /* some metric can only come from there */
};

/* Resolves the names for the kind of core in `cpus`, and tells lull.h in `env` what to count. */
void metric_set_init(struct metric_set *metrics, const struct step *step, const cpu_set_t *cpus,
		     struct strlist *env);

struct metric *metric_set_find(const struct metric_set *metrics, const char *name);

/* Adds a launch's values. Returns 1 when every expectation that can be judged got a valid one, 0
 * when not, and -1 when a metric's unit is inconsistent. */
int metric_set_add(struct metric_set *metrics, uint32_t launch, const struct launch_report *report,
		   const struct readings *readings, struct error *err);

/* Whether an EXPECT or VALIDATE line can be judged: CODE_PASS if so, else CODE_UNRESOLVED or
 * CODE_UNSUPPORTED with the cause and, after "; ", the remedy. */
enum code metric_set_check(const struct metric_set *metrics, const struct expectation *line,
			   struct error *why);

void metric_set_clear(struct metric_set *metrics);

#endif
