/* What `lull compare` sets each test beside: the same test in another tree. */
#ifndef RUN_PAIRING_H
#define RUN_PAIRING_H

#include "run/context.h"

struct pairing {
	const struct test *tests;      /* the run's */
	const struct test **old_tests; /* one for each of them; NULL for a test that is new */
	double slowdown;               /* as in struct gate */
	unsigned steps;                /* in the whole run */
	struct strlist metrics;        /* to compare in every step, beside its own */
	const struct trees *trees;
};

/* The steps in a test file; 0 if it cannot be read. */
unsigned test_count_steps(const struct test *test);

/* One attempt at the old version of a test. It runs only as far as the steps need it to. */
struct old_test {
	const struct test *test; /* or NULL */
	char *source, *tmp_base;
	struct plan plan;
	size_t *counterparts; /* see compare/counterpart.h */
	struct shell shell;
	size_t next_action;
};

/* These two return -1, having concluded, when the test cannot go on. */

/* Fills a zeroed struct. Close it either way. */
int old_test_open(struct old_test *old, struct context *context);

/* Sets *step to the counterpart of an action, or NULL, and runs the RUN lines before it. */
int old_test_reach(struct old_test *old, struct context *context, size_t action,
		   const struct step **step);

/* Adds a measurement for each step that only the old version has. */
void old_test_list_gone(const struct old_test *old, struct context *context);

void old_test_close(struct old_test *old);

#endif
