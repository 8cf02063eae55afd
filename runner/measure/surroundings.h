/* What a step's launches need beyond the step itself. A zeroed struct adds nothing. */
#ifndef MEASURE_SURROUNDINGS_H
#define MEASURE_SURROUNDINGS_H

#include "exec/shell.h"

/* Returns -1, with *failure filled, when the step cannot go on. */
typedef int launch_hook(void *state, bool baseline, struct outcome *failure);

struct surroundings {
	const struct shell *baseline_shell; /* its folder and environment; NULL: the command's */
	launch_hook *before, *after;        /* untimed, around every launch of any kind */
	void *state;
};

static inline int surroundings_call(const struct surroundings *surroundings, launch_hook *hook,
				    bool baseline, struct outcome *failure)
{
	return hook ? hook(surroundings->state, baseline, failure) : 0;
}

#endif
