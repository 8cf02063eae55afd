/* Results over time: an append-only file with one JSON record for each test of each run. Records
 * from different machines are never mixed. */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "record/result.h"

#include <stdio.h>

enum {
	HISTORY_VERSION = 1,
	HISTORY_WINDOW = 50, /* a test's latest runs, which are all that is kept in memory */
};

/* One of a test's metrics in one run. */
struct trend_point {
	double time_unix_s;
	struct estimate figure;
	double bound_low, bound_high;
	enum code code;
	char revision[13]; /* its start; empty when unknown */
};

struct trend {
	char *key, *left;
	enum dimension dimension;
	bool is_ratio;
	struct trend_point *points; /* oldest first; at least one */
	size_t count;
};

/* One test on one kind of machine. */
struct track {
	char *machine, *name;
	unsigned char codes[HISTORY_WINDOW]; /* oldest first; at least one */
	size_t count;
	double last_unix_s, last_elapsed_s;
	struct trend *trends;
	size_t trend_count;
};

/* A zeroed struct is empty. */
struct history {
	struct track *tracks; /* in order of machine and name */
	size_t count;
	size_t broken, first_broken_line; /* records that were passed over */
	size_t too_new;                   /* the same, for a version above HISTORY_VERSION */
};

/* One record for each test that ran. The run has its hosts filled in. */
void history_write(FILE *file, const struct run_record *run);

/* Passes over what it cannot read, and counts that. */
void history_read(struct history *history, FILE *file);

/* NULL when there is none. */
const struct track *history_find(const struct history *history, const char *machine,
				 const char *name);

void history_clear(struct history *history);

/* It passed with a retry, failed once between two passes, or changed sides three times. */
bool track_is_flaky(const struct track *track);
/* In a fifth of its runs or more, and at least twice. */
bool track_is_often_inconclusive(const struct track *track);

#endif
