/* The tests that a command line stands for in the old tree of a comparison. */
#ifndef CLI_OLD_SUITE_H
#define CLI_OLD_SUITE_H

#include "cli/run_options.h"
#include "cli/trees.h"
#include "suite/workspace.h"

/* A zeroed struct is empty. */
struct old_suite {
	struct suite_options options;
	struct catalog catalog;
	struct workspace workspace;
	struct strlist environment; /* this process's, with its paths in the old tree */
	struct strlist gone;        /* the names of the tests that measure, and are only there */
};

/* Runs `build`, unless it is NULL, and finds the tests. Paths in the user's tree become those in
 * the old one, wherever the command line or the environment gives them. */
int old_suite_discover(struct old_suite *old, const struct trees *trees, const char *build,
		       const struct run_options *options, struct error *err);

/* Gives each of the catalog's tests its old version or NULL, and makes those ready to run. */
int old_suite_pair(struct old_suite *old, const struct trees *trees, const struct catalog *catalog,
		   const struct test **old_tests, struct error *err);

/* The steps in a test file; 0 if it cannot be read. */
unsigned test_count_steps(const struct test *test);

void old_suite_clear(struct old_suite *old);

#endif
