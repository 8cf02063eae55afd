/* The metrics that a step names or reports: where each comes from, its values so far, and what is
 * judged of it. */
#ifndef MEASURE_METRIC_SET_H
#define MEASURE_METRIC_SET_H

#include "judge/series.h"
#include "samples/readings.h"
#include "supervisor/order.h"

struct metric {
	const char *name;
	const struct standard_metric *standard; /* one that every launch has, or NULL */
	int event;                              /* its place in the launch's group, or -1 */
	double scale;                           /* of a count within a region, else 0 */
	bool reported;                          /* printed by the test, which outranks the above */
	bool seen;
	bool seen_in[2];           /* a launch of the command, and one of the baseline */
	bool printed_first[2];     /* by the command's first launch, and by the baseline's */
	bool printed_last;         /* by the latest launch of either */
	bool bounded;              /* a line names it, or a verdict rests on it */
	bool left_out;             /* launches need not report it any more */
	bool has_criteria;         /* the wildcards and the gate have been applied to it */
	struct error *unavailable; /* owned: why its event cannot be counted, or NULL */
	struct series series;
	double *checks; /* for each item of the series, its value for each VALIDATE line */
	size_t index;   /* in the set's `all` */
};

/* One thing to judge: an EXPECT line, one match of a wildcard, the gate on one metric, or a figure
 * that is only estimated. A launch may change any field. */
struct criterion {
	struct expectation expectation; /* owned */
	struct metric *metric;
	struct metric *against;         /* or NULL */
	const struct expectation *line; /* that it comes from, or NULL */
};

struct metric_set {
	const struct step *step;
	struct metric **all; /* those that the step names, and then whatever else was reported */
	size_t all_count, named_count;
	struct json_t *indexes;      /* in `all`, by name */
	struct criterion **criteria; /* at least one; launches add more, and none moves */
	size_t criterion_count;
	size_t launches[2];       /* of the command, and of the baseline */
	size_t bounded_samples;   /* in the series of the bounded metrics */
	struct event_list events; /* counted over each launch */
	bool wants_output;        /* some metric can only come from there */
};

/* Resolves the names for the kind of core in `cpus`, and tells lull.h in `env` what to count. */
void metric_set_init(struct metric_set *metrics, const struct step *step, const cpu_set_t *cpus,
		     struct strlist *env);

struct metric *metric_set_find(const struct metric_set *metrics, const char *name);

/* The same, but a name that is not yet known becomes a metric. */
struct metric *metric_set_get(struct metric_set *metrics, const char *name);

/* Whether a criterion's expectation or a VALIDATE line can be judged: CODE_PASS if so, else
 * CODE_UNRESOLVED or CODE_UNSUPPORTED with the cause and the remedy. */
enum code metric_set_check(const struct metric_set *metrics, const struct expectation *line,
			   struct error *why);

void metric_set_clear(struct metric_set *metrics);

#endif
