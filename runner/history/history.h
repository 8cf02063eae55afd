/* Results over time: an append-only file with one JSON record for each test of each run. Records
 * from different machines are never mixed. */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "history/track.h"

#include <stdio.h>

enum {
	HISTORY_VERSION = 1
};

/* A zeroed struct is empty. */
struct history {
	struct track *tracks; /* in order of machine and name */
	size_t count;
	struct strlist texts;             /* the revisions and excuses that the runs borrow */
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

#endif
