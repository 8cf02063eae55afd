/* What ties a test to others: it waits for them, or cannot do without them. Pure. */
#ifndef SUITE_TIES_H
#define SUITE_TIES_H

#include "suite/suite.h"

struct ties {
	struct tie **items;
	size_t count;
};

/* One for each tied test. Tests move as they are sorted; these stay. */
struct tie {
	size_t number;        /* unique in the run, and below the number of its tests */
	const char *name;     /* its test's path */
	struct ties after;    /* it starts when these have ended, as far as they run at all */
	struct ties before;   /* those that have it in `after` */
	struct ties setups;   /* those of `after` without which it fails at once */
	struct ties cleanups; /* these and the setups run whenever it does */
	struct tie *partner;  /* leads to one that stands for all that must share a shard */
};

void ties_add(struct ties *ties, struct tie *tie);

/* Keeps two tests in one shard. */
void tie_join(struct tie *a, struct tie *b);
struct tie *tie_leader(struct tie *tie);

/* Maps a tie's number to its test's index. The caller frees the array; NULL without ties. */
size_t *ties_index(const struct test *tests, size_t count);

/* Selects the setups and cleanups of the selected tests, and returns how many that added. */
size_t ties_complete(struct test *tests, size_t count);

/* A test that waits for itself, by way of others; or NULL. */
const struct tie *ties_find_cycle(const struct test *tests, size_t count);

void tie_clear(struct tie *tie);

#endif
