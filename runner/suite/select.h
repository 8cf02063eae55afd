/* Which of the discovered tests run, and in what order. */
#ifndef SUITE_SELECT_H
#define SUITE_SELECT_H

#include "base/regex.h"
#include "suite/suite.h"

enum order {
	ORDER_SMART, /* last run's failures, then the longest, then by name */
	ORDER_LEXICAL,
	ORDER_RANDOM,
};

/* A zeroed struct selects all. The filters search a test's full name. */
struct selection {
	struct regex filter, filter_out;
	struct regex sensitive;        /* marks a test whose path or full name it matches */
	struct regex label, label_out; /* search each of a test's labels */
	bool failed_only;
	struct strlist xfail, xfail_not; /* sorted paths or full names */
	bool exclude_xfail;
	unsigned shard, shard_count; /* shard is from 1; both 0 without sharding */
	const char *shard_times;     /* a file to balance the shards by, or NULL */
	unsigned max_tests;          /* 0: no limit */
	enum order order;
};

struct selected {
	size_t matched; /* by the filters, in all shards */
	size_t count;   /* to be run here */
	char id[17];    /* with sharding: a hash of the matched tests' names and shards */
};

/* Marks the tests, which come sorted by name, and puts them in the order to run. Recorded times
 * affect only that order, `failed_only` and `max_tests`, which all apply within the shard. The
 * fixtures of the selected tests are added last. */
int selection_apply(const struct selection *selection, struct test *tests, size_t count,
		    struct selected *out, struct error *err);

void selection_clear(struct selection *selection);

#endif
