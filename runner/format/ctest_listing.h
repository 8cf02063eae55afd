/* What `ctest --show-only=json-v1` says of a test, and what CTest makes of its end. Pure. */
#ifndef FORMAT_CTEST_LISTING_H
#define FORMAT_CTEST_LISTING_H

#include "base/code.h"
#include "base/regex.h"
#include "base/strlist.h"

#include <jansson.h>

/* Regular expressions in CMake's dialect. */
struct expressions {
	struct strlist texts;
	struct regex *compiled;
};

/* A test's properties. A zeroed struct can be cleared. */
struct ctest_properties {
	char *folder;
	struct strlist environment, modifications, labels, required_files, locks;
	struct strlist depends, sets_up, cleans_up, requires;
	struct expressions pass, fail, skip;
	double timeout_s; /* negative: not set */
	double skip_status, processors, cost;
	bool will_fail, disabled, serial;
	struct strlist ignored; /* the names of those that lull does not honour */
};

/* `list` is a test's "properties". Clear them either way. */
int ctest_read_properties(struct ctest_properties *properties, const json_t *list,
			  struct error *err);

/* Applies ENVIRONMENT and then ENVIRONMENT_MODIFICATION. */
int ctest_change_environment(const struct ctest_properties *properties, struct strlist *env,
			     struct error *err);

/* The code of a test that exited by itself, and for any but PASS the reason. `why` starts with
 * how it exited. */
enum code ctest_judge(const struct ctest_properties *properties, int status, const char *output,
		      size_t length, struct error *why);

void ctest_properties_clear(struct ctest_properties *properties);

#endif
