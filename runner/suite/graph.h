/* The dependency graph of tests: which wait for others, or cannot do without them. Pure. */
#ifndef SUITE_GRAPH_H
#define SUITE_GRAPH_H

#include "suite/suite.h"

struct node_list {
	struct node **items;
	size_t count;
};

/* One for each test that is linked to another. Tests move as they are sorted; these stay. */
struct node {
	size_t number;             /* unique in the run, and below the number of its tests */
	const char *name;          /* its test's path */
	struct node_list after;    /* it starts when these have ended, as far as they run at all */
	struct node_list before;   /* those that have it in `after` */
	struct node_list setups;   /* those of `after` without which it fails at once */
	struct node_list cleanups; /* these and the setups run whenever it does */
	struct node *partner;      /* its parent in a union-find of those that share a shard */
};

void node_list_add(struct node_list *nodes, struct node *node);

/* Keeps two tests in one shard. */
void node_join(struct node *a, struct node *b);
struct node *node_leader(struct node *node);

/* Selects the setups and cleanups of the selected tests, and returns how many that added. */
size_t graph_complete(struct test *tests, size_t count);

/* A test that waits for itself, by way of others; or NULL. */
const struct node *graph_find_cycle(const struct test *tests, size_t count);

void node_clear(struct node *node);

#endif
