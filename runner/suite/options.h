/* What the command line tells the suites. A zeroed struct has the defaults. */
#ifndef SUITE_OPTIONS_H
#define SUITE_OPTIONS_H

#include "base/strlist.h"

enum verbosity {
	VERBOSITY_NOTES,
	VERBOSITY_WARNINGS,
	VERBOSITY_ERRORS,
};

struct suite_options {
	const struct format *const *formats; /* to choose from, the default first; ends in NULL */
	struct strlist parameters;           /* -D, as NAME=VALUE */
	struct strlist path;                 /* absolute folders that go before PATH */
	struct strlist valgrind; /* the command that wraps each test; empty without --vg */
	bool leak_check;
	const char *config_prefix; /* NULL: "lit" */
	char *output_dir;          /* absolute; NULL: each suite has its own */
	bool timeout_given;
	double timeout_s;
	unsigned retries; /* where neither the test nor its config allows any */
	bool no_execute, debug, per_test_coverage, update_tests;
	bool no_gtest_sharding, shuffles;
	bool by_case; /* tests are treated one by one, so GoogleTest shards are not used */
	enum verbosity verbosity;
};

#endif
