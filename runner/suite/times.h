/* How long tests took before: each suite's .lit_test_times.txt, and a file given for sharding.
 * A line is "SECONDS PATH", with a negative time for a failure. */
#ifndef SUITE_TIMES_H
#define SUITE_TIMES_H

#include "suite/catalog.h"

#define TIMES_NAME ".lit_test_times.txt"

/* Sets previous_s and previous_failed. What cannot be read is passed over. */
void times_load(struct catalog *catalog);

/* Records the tests whose previous_s is above 0, and keeps the other tests' lines. A file that
 * cannot be written is a warning in the catalog. */
void times_save(struct catalog *catalog);

/* Sets `seconds`, one for each test, from lines with a path or a full name, or from a JSON report.
 * Tests that the file lacks are left alone. */
int times_read_given(const char *path, const struct test *tests, size_t count, double *seconds,
		     struct error *err);

#endif
