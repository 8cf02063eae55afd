/* Finds the tests that the paths on a command line stand for. */
#ifndef SUITE_DISCOVER_H
#define SUITE_DISCOVER_H

#include "suite/catalog.h"

/* Fills and finishes the catalog. A path without tests is a warning there; a bad config is an
 * error. */
int discover_tests(struct catalog *catalog, const struct strlist *paths, struct error *err);

#endif
