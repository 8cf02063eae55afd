/* The folders that a run writes to.
 *
 * A run takes a suite's exec root with a lock that ends with the process. A second run at the
 * same time takes Output/run-2 below it for its %t files, and so on. A suite that is read-only, or
 * has no config, gets a place in the run's own temporary folder instead. */
#ifndef SUITE_WORKSPACE_H
#define SUITE_WORKSPACE_H

#include "suite/catalog.h"

/* A zeroed struct is empty. */
struct workspace {
	char *temporary;
	unsigned suite_count; /* suites with a place in it */
};

/* Completes the configs of the tests that are not excluded: their suite's output root, TMPDIR and
 * %{lull-include}. */
int workspace_prepare(struct workspace *workspace, struct catalog *catalog, struct error *err);

/* Removes the temporary folder. */
void workspace_clear(struct workspace *workspace);

#endif
