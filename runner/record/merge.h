/* Several runs' results as one. */
#ifndef RECORD_MERGE_H
#define RECORD_MERGE_H

#include "record/result.h"

struct merge_part {
	const char *name; /* of its file; borrowed */
	struct run_record run;
};

/* Takes either all the shards of one selection, each once, or unsharded runs of different tests.
 * Moves their results into a zeroed `merged`. The caller clears it and the parts either way. */
int merge_runs(struct merge_part *parts, size_t count, struct run_record *merged,
	       struct error *err);

#endif
