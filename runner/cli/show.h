/* --show-suites, --show-tests and --show-used-features, in lit's layout. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "suite/catalog.h"

void show_suites(const struct catalog *catalog);
void show_tests(const struct catalog *catalog);
void show_used_features(const struct catalog *catalog);

#endif
