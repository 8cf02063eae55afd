/* Whole processes that read unlike the rest, as when an unlucky address layout doubles every one
 * of their readings. Pure. */
#ifndef JUDGE_CLUSTER_H
#define JUDGE_CLUSTER_H

#include "judge/estimate.h"

struct cluster {
	size_t processes, far; /* all of them, and those in the second cluster */
	double usual, unusual; /* the typical reading in each */
	bool small;            /* at most a quarter: they can be dropped */
	bool surely_small;     /* and more processes would not show them to be half of all */
};

/* Sets `far` for each sample of a process in the second cluster. */
struct cluster cluster_find(const struct sample_set *set, bool *far);

#endif
