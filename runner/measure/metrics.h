/* The metrics that a step names: where each comes from, and its values so far. */
#ifndef MEASURE_METRICS_H
#define MEASURE_METRICS_H

#include "judge/series.h"
#include "measure/launch.h"
#include "measure/readings.h"

struct metric {
	const char *name;              /* the step's */
	const struct builtin *builtin; /* one that every launch has, or NULL */
	int event;                     /* its place in the launch's group, or -1 */
	double scale;                  /* of a count within a region, else 0 */
	bool reported;                 /* printed by the test, which outranks the above */
	bool seen;
	char *unavailable; /* why its event cannot be counted, or NULL */
	struct series series;
	double *checks; /* for each item of the series, its value for each VALIDATE line */
};

struct metrics {
	const struct step *step;
	struct metric *items;
	size_t count;
	struct event_list events; /* counted over each launch */
	struct strlist names;     /* some that the test has reported, for suggestions */
	bool wants_output;        /* some metric can only come from there */
};

/* Resolves the names for the kind of core in `cpus`, and tells lull.h in `env` what to count. */
void metrics_init(struct metrics *metrics, const struct step *step, const cpu_set_t *cpus,
		  struct strlist *env);

struct metric *metrics_find(const struct metrics *metrics, const char *name);

/* Adds a launch's values. Returns 1 when every expectation that can be judged got a valid one, 0
 * when not, and -1 when a metric's unit is inconsistent. */
int metrics_add(struct metrics *metrics, uint32_t launch, const struct launch_report *report,
		const struct readings *readings, struct error *err);

/* Whether an EXPECT or VALIDATE line can be judged: CODE_PASS if so, else CODE_UNRESOLVED or
 * CODE_UNSUPPORTED with the cause and, after "; ", the remedy. */
enum code metrics_check(const struct metrics *metrics, const struct expectation *line,
			struct error *why);

void metrics_clear(struct metrics *metrics);

#endif
