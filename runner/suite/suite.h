/* Suites, the settings of their folders, and the tests found in them. */
#ifndef SUITE_SUITE_H
#define SUITE_SUITE_H

#include "script/plan.h"

struct suite {
	char *name;
	char *source_root, *exec_root; /* absolute */
	char *output_root; /* for %t, when the exec root is read-only or in use; or NULL */
};

/* What applies to the tests of one folder; folders without a config share their parent's. */
struct config {
	const struct suite *suite;
	struct strlist environment; /* all that a test gets */
	struct strlist features, required_features, preamble, defaults;
	struct substitution *substitutions;
	size_t substitution_count;
	long recursion_limit; /* -1: one pass */
	long retries;         /* for tests without ALLOW_RETRIES */
	double timeout_s;     /* 0: none */
	bool unsupported, pipefail, external_shell, python;
	bool per_test_coverage, deflake, skip_sleeps;
	struct strlist labels; /* CTest's */
	char *unsupported_why; /* or NULL */
};

/* At most `limit` tests of one group run at once. */
struct parallelism_group {
	char *name;
	unsigned limit;
};

/* Kept small: a run may hold 100,000. The command line has been applied. */
struct test {
	const struct config *config;
	const struct format *format;           /* NULL for `lull measure` */
	const struct parallelism_group *group; /* or NULL */
	char *path;                            /* within the suite */
	const char *file;      /* absolute, where `path` does not name it; else NULL */
	const void *detail;    /* its format's */
	const void *batch_key; /* tests with the same one can share a process; or NULL */
	struct node *node;     /* or NULL */
	unsigned followers;    /* how many of the tests after it are in its batch */
	unsigned rank;         /* from 1, where its suite has an order of its own */
	float previous_s;      /* as recorded; 0 when unknown */
	bool previous_failed;
	bool timing_sensitive;         /* by lull.ini or --timing-sensitive */
	bool force_xfail, never_xfail; /* --xfail, --xfail-not */
	bool exclude_xfail;            /* --exclude-xfail: EXCLUDED when it is expected to fail */
	bool excluded;                 /* by a filter, a shard or a limit: never run */
};

/* Absolute paths, which the caller frees. The folders may not exist yet. */
char *test_source(const struct test *test);
char *test_exec_folder(const struct test *test); /* its working directory */
char *test_tmp_base(const struct test *test);    /* FOLDER/Output/NAME */

/* "SUITE :: PATH", which the caller frees. */
char *test_name(const struct test *test);
/* For qsort: by suite name, then by rank and path. */
int test_compare_names(const void *a, const void *b);

#endif
