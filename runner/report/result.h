/* The records that every report reads. Plain data that owns its strings; zeroed is empty. */
#ifndef REPORT_RESULT_H
#define REPORT_RESULT_H

#include "base/buf.h"
#include "judge/finding.h"

/* An earlier try at a test, which failed and was excused or retried. */
struct attempt {
	char *reason, *output;
};

/* A stretch of time for which a test held reserved CPUs. */
struct span {
	double start_s, end_s; /* since the run began */
	char *cpus;            /* "2-3,6" */
};

struct result {
	char *suite, *path; /* the test's name is "SUITE :: PATH" */
	char *file;         /* absolute; NULL for `lull measure` */
	enum code code;
	char *reason;            /* one line on why, for anything but PASS; else NULL */
	char *output;            /* the script's log, which may hold any bytes but NUL; or NULL */
	struct strlist warnings; /* shown whatever the code */
	bool timing;             /* it has a step or is timing-sensitive */
	double start_s, elapsed_s;
	unsigned worker; /* from 0 */
	struct attempt *attempts;
	size_t attempt_count;
	struct span *spans;
	size_t span_count;
	struct measurement *measurements;
	size_t measurement_count;
};

/* One run, or several merged. */
struct run_record {
	struct result *results;
	size_t count;
	double started_unix_s, elapsed_s;
	unsigned jobs;
	unsigned shard, shard_count; /* shard is from 1; both 0 without sharding */
	char *selection_id;          /* the same for all shards of one set of tests; or NULL */
	char *cut_short;             /* why the run ended early, or NULL */
};

/* Which codes fail a run, beyond those that always do. */
struct strictness {
	bool inconclusive_fails, flaky_fails;
};

bool result_fails(const struct result *result, struct strictness strictness);

/* A result as bytes, to pass it from a worker to the main process. */
void result_encode(const struct result *result, struct buf *out);
int result_decode(struct result *result, const char *bytes, size_t length, struct error *err);

void result_clear(struct result *result);
void run_record_clear(struct run_record *run);

#endif
