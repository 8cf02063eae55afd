/* Watches a run between its results: the machine's load, the progress of a test that takes long,
 * and what the run is waiting for. */
#ifndef POOL_MONITOR_H
#define POOL_MONITOR_H

#include "pool/recorder.h"
#include "pool/usage.h"
#include "pool/worker_set.h"

/* A zeroed struct is closed. */
struct monitor {
	const struct recorder *recorder;
	const struct worker_set *worker_set;
	cpu_set_t cpus;
	struct quota quota;
	struct usage_mark *marks; /* their times count from the run's start */
	size_t mark_count;
	struct usage_table table; /* of the latest mark */
	double scan_s;            /* the CPU time that a scan of all processes takes */
	int64_t shown_ns;
	const char *awaited;
	int64_t note_due_ns; /* when to say what is awaited; NO_DEADLINE once it has been said */
};

/* Call before the scheduler confines this process. */
void monitor_open(struct monitor *monitor, const struct recorder *recorder,
		  const struct worker_set *worker_set);

/* Call in each pass of the event loop. Returns when to call again at the latest. */
int64_t monitor_update(struct monitor *monitor);

/* The same, to say what the run is waiting for once that has gone on for a while. `awaited` is
 * static text that completes "waiting for", or NULL; `test` is the one that waits, or NO_TEST. */
int64_t monitor_note_wait(struct monitor *monitor, const char *awaited, size_t test);

/* Adds the machine's load to a result that has just come, unless it simply passed. */
void monitor_describe(struct monitor *monitor, struct result *result);

/* Makes a result that of a test which the run's end stopped. It keeps what it had measured. */
void monitor_mark_stopped(struct result *result, const char *cause);

/* Gives the run its host, with the load over the whole run and, if a test reserved CPUs for its
 * timing, the warnings of `lull doctor`. Call when no child is left. */
void monitor_close(struct monitor *monitor);

#endif
