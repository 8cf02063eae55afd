/* Whether the two sides of a step would run one and the same thing, so that no change to the code
 * could show in their comparison. */
#ifndef COMPARE_SAMENESS_H
#define COMPARE_SAMENESS_H

#include "compare/trees.h"
#include "script/step.h"
#include "shell/shell.h"

struct step_side {
	const struct step *step;
	const struct shell *shell;
};

/* Returns -1 with the cause and a remedy, unless each side has a program of its own, or gives
 * something of its own to an installed tool such as `python3`. */
int sameness_check(const struct trees *trees, struct step_side own, struct step_side old,
		   struct error *err);

#endif
