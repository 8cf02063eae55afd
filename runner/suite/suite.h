/* Suites, the settings of their folders, and the tests found in them. */
#ifndef SUITE_SUITE_H
#define SUITE_SUITE_H

#include "script/plan.h"

struct suite {
	char *name;
	char *source_root, *exec_root; /* absolute */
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
};

/* At most `limit` tests of one group run at once. */
struct parallelism_group {
	char *name;
	unsigned limit;
};

/* Kept small: a run may hold 100,000. The command line has been applied. */
struct test {
	const struct config *config;
	const struct parallelism_group *group; /* or NULL */
	char *path;                            /* within the suite */
	float previous_s;                      /* as recorded; 0 when unknown */
	bool previous_failed;
	bool timing_sensitive;         /* by lull.ini or --timing-sensitive */
	bool force_xfail, never_xfail; /* --xfail, --xfail-not */
	bool exclude_xfail;            /* --exclude-xfail: EXCLUDED when it is expected to fail */
	bool excluded;                 /* by a filter, a shard or a limit: never run */
};

#endif
