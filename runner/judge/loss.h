/* The time that launches lost in waiting for a CPU. Pure. */
#ifndef JUDGE_LOSS_H
#define JUDGE_LOSS_H

#include "judge/series.h"

/* Of one launch's wall time, at least and at most. */
struct loss {
	double least, most;
};

/* Sets losses[N] for each launch N that the evidence covers, of the command or of its baseline. */
void loss_find(struct loss *losses, const struct evidence *evidence, bool baseline);

/* The part of the covered launches' wall time that others took, from 0 to 1. */
double loss_disturbance(const struct evidence *evidence);

/* The part of their CPUs' time that the hypervisor took, whether or not they wanted it. */
double loss_steal(const struct evidence *evidence);

#endif
