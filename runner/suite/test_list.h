/* The catalog's tests, which the formats add one by one. */
#ifndef SUITE_TEST_LIST_H
#define SUITE_TEST_LIST_H

#include "suite/catalog.h"

/* Takes ownership of the test's path, and fills in what the settings say. */
int test_list_add(struct catalog *catalog, const struct settings *settings, struct test test,
		  struct error *err);
/* Takes a test's path, and returns it with a number added if `uses`, an object, has seen it. */
char *test_list_unique_path(json_t *uses, char *path);
/* test_list_add for a test that is one file. */
int test_list_add_path(const struct site *site, const struct format *format, char *path,
		       struct error *err);

/* The parallelism group that a reply of the bridge names, or NULL. */
const struct parallelism_group *test_list_group(struct catalog *catalog, const json_t *reply);

/* Once all tests are added: applies what holds for the whole run, sorts the tests by name and
 * drops repeated ones. */
int test_list_finish(struct catalog *catalog, struct error *err);

#endif
