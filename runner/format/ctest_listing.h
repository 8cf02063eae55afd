/* What `ctest --show-only=json-v1` says of a test, and what CTest makes of its end. Pure. */
#ifndef FORMAT_CTEST_LISTING_H
#define FORMAT_CTEST_LISTING_H

#include "base/buf.h"
#include "base/code.h"
#include "base/regex.h"
#include "base/strlist.h"

#include <jansson.h>

/* Regular expressions in CMake's dialect. One that CMake cannot compile matches nothing. */
struct expressions {
	struct strlist texts;
	struct regex *compiled;
};

/* A test's properties. A zeroed struct can be cleared. */
struct ctest_properties {
	unsigned version; /* of its CMake: 325 for 3.25 */
	char *folder;
	struct strlist environment, modifications, labels, required_files, locks;
	struct strlist depends, sets_up, cleans_up, requires;
	struct expressions pass, fail, skip, after_match;
	double timeout_s; /* negative: not set */
	double after_match_s, grace_s;
	char *timeout_signal, *generated_resources; /* or NULL */
	double skip_status, processors, cost;
	bool will_fail, disabled, serial, has_affinity, has_resource_groups;
	struct strlist warnings; /* about properties that have no effect */
};

/* `list` is a test's "properties". Clear them either way. */
int ctest_read_properties(struct ctest_properties *properties, const json_t *list, unsigned version,
			  struct error *err);

/* Applies ENVIRONMENT and then ENVIRONMENT_MODIFICATION. */
int ctest_change_environment(const struct ctest_properties *properties, struct strlist *env,
			     struct error *err);

/* A test's output as CTest searches it. A zeroed struct is empty. */
struct ctest_output {
	struct buf text; /* whole lines, each with a bare line feed */
	struct buf line; /* the unfinished one */
};

/* Takes bytes up to the end of a line. Returns how many. */
size_t ctest_output_add(struct ctest_output *output, const char *bytes, size_t length);
void ctest_output_clear(struct ctest_output *output);

/* The first expression that matches, or NULL. `err` gets a text when the search is too hard. */
const char *ctest_match(const struct expressions *expressions, const struct buf *text,
			struct error *err);

/* The code of a test that exited by itself, and for any but PASS the reason. `why` starts with
 * how it exited. */
enum code ctest_judge(const struct ctest_properties *properties, int status, const char *output,
		      size_t length, struct error *why);

void ctest_properties_clear(struct ctest_properties *properties);

#endif
