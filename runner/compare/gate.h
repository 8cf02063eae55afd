/* Checks that a comparison has tests to run, and that its gate has figures to judge. */
#ifndef COMPARE_GATE_H
#define COMPARE_GATE_H

#include "record/result.h"
#include "suite/options.h"

/* Looks at the user's suite, so that a mistake in it costs no build. Returns 1 if it has tests, and
 * -1 if it is faulty or has none. Unless the tree is `built`, the answer is 0 where a build might
 * still mend that. */
int gate_check_suite(const struct suite_options *options, const struct strlist *paths, bool built,
		     struct error *err);

/* If a gate set no figure beside the baseline's and nothing else fails its run, adds an UNRESOLVED
 * result that says why, and returns that reason. Else NULL. */
const char *gate_check_compared(struct run_record *run);

#endif
