/* The tests of a CMake build folder, as CTest lists and judges them. */
#ifndef FORMAT_CTEST_H
#define FORMAT_CTEST_H

#include "format/ctest_listing.h"
#include "suite/catalog.h"
#include "suite/format.h"
#include "suite/graph.h"

#define LONGEST_TIMEOUT_S 1e9

/* Tests with the same properties share one of these. */
struct ctest_kind {
	struct ctest_properties properties;
	struct settings *settings;
	const char *configuration; /* for ctest's -C, or NULL */
	char *problem;             /* with the properties; or NULL */
};

/* A test's `detail`. */
struct ctest_entry {
	const struct ctest_kind *kind;
	char *name;
	struct strlist argv; /* empty when CTest did not find the program, which a test may build */
	/* For a test that is one GoogleTest case: its name, within `argv`, and the other words. */
	const char *case_name;
	struct strlist program;
	struct node node;
};

extern const struct format ctest_format;

/* Adds the tests of a build folder. `configuration` is for ctest's -C, or NULL. */
int ctest_find(struct catalog *catalog, const char *build, const char *configuration,
	       struct error *err);

/* In ctest_graph.c: sets each entry's `node` from DEPENDS and the fixtures. */
void ctest_link(struct ctest_entry *entries, size_t count, size_t first_number);

#endif
