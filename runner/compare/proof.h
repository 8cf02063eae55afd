/* A gate passes only what it has checked. */
#ifndef COMPARE_PROOF_H
#define COMPARE_PROOF_H

#include "record/result.h"
#include "suite/options.h"

/* Looks at the user's suite, so that a mistake in it costs no build. Returns 1 if it has tests, and
 * -1 if it is faulty or has none. Unless the tree is `built`, the answer is 0 where a build might
 * still mend that. */
int proof_of_tests(const struct suite_options *options, const struct strlist *paths, bool built,
		   struct error *err);

/* If a gate set no figure beside the baseline's and nothing else fails its run, adds an UNRESOLVED
 * result that says why, and returns that reason. Else NULL. */
const char *proof_of_comparison(struct run_record *run);

#endif
