/* The main process's eye on a run between its results: the machine's load, and the progress of a
 * test that takes long. */
#ifndef RUN_LOOKOUT_H
#define RUN_LOOKOUT_H

#include "run/crew.h"
#include "run/ledger.h"
#include "run/usage.h"

/* A zeroed struct is closed. */
struct lookout {
	const struct ledger *ledger;
	const struct crew *crew;
	cpu_set_t cpus;
	struct quota quota;
	struct usage_mark *marks; /* their times count from the run's start */
	size_t mark_count;
	struct usage_table table; /* of the latest mark */
	double look_s;            /* the CPU time that a look at all processes takes */
	int64_t shown_ns;
};

/* Call before the scheduler confines this process. */
void lookout_open(struct lookout *lookout, const struct ledger *ledger, const struct crew *crew);

/* Call in each turn of the event loop. Returns when to call again at the latest. */
int64_t lookout_look(struct lookout *lookout);

/* Adds the machine's load to a result that has just come, unless it simply passed. */
void lookout_describe(struct lookout *lookout, struct result *result);

/* Makes a result that of a test which the run's end stopped. It keeps what it had measured. */
void lookout_mark_stopped(struct result *result, const char *cause);

/* Gives the run its host, with the load over the whole run and, if a test reserved CPUs for its
 * timing, the warnings of `lull doctor`. Call when no child is left. */
void lookout_close(struct lookout *lookout);

#endif
