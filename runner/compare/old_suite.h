/* The tests that a command line stands for in the old tree of a comparison. */
#ifndef COMPARE_OLD_SUITE_H
#define COMPARE_OLD_SUITE_H

#include "compare/trees.h"
#include "suite/workspace.h"

/* A zeroed struct is empty. */
struct old_suite {
	struct suite_options options;
	struct catalog catalog;
	struct workspace workspace;
	struct strlist environment; /* this process's, with its paths in the old tree */
	struct strlist gone;        /* the names of the tests that measure, and are only there */
};

/* In these two, paths in the user's tree become those in the old one, wherever the command line or
 * the environment gives them. */
int old_suite_build(struct old_suite *old, struct trees *trees, const char *command,
		    struct error *err);
int old_suite_discover(struct old_suite *old, const struct trees *trees,
		       const struct suite_options *options, const struct strlist *own_paths,
		       struct error *err);

typedef unsigned step_counter(const struct test *test);

/* Gives each of the catalog's tests its old version, which may have another name, or NULL. Makes
 * those ready to run. */
int old_suite_pair(struct old_suite *old, const struct trees *trees, const struct catalog *catalog,
		   step_counter *count_steps, const struct test **old_tests, struct error *err);

void old_suite_clear(struct old_suite *old);

#endif
