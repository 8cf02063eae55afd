/* The probed features of lull.ini. A probe runs at most once, and only when a test that will run
 * mentions its feature or lies in a folder that requires it. */
#ifndef SUITE_PROBE_H
#define SUITE_PROBE_H

#include "suite/catalog.h"

/* Call after workspace_prepare. Adds the features that are present to the configs, and makes those
 * unsupported that lack one which they require. */
int probe_features(struct catalog *catalog, struct error *err);

/* Adds the features that the test's REQUIRES, UNSUPPORTED and XFAIL lines name. */
void probe_used_features(const struct test *test, struct strlist *features);

#endif
