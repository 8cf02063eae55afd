/* The time that launches lost in waiting, for a CPU or for a program that was. Pure. */
#ifndef JUDGE_LOSS_H
#define JUDGE_LOSS_H

#include "judge/series.h"

/* Of one launch's wall time. */
struct loss {
	double least, most;
	double outside;  /* the part of `most` that another program may have lost */
	double overhead; /* the part of it that lull may have added */
};

/* What its own evidence shows one launch to have lost. */
double loss_of_launch(const struct launch *launch);

/* Sets losses[N] for each launch N of the round, of the command or of its baseline. */
void loss_find(struct loss *losses, const struct evidence *evidence, bool baseline);

/* The part of the round's wall time that others surely took, from 0 to 1. */
double loss_disturbance(const struct evidence *evidence);

/* The part of its CPUs' time that other programs and the hypervisor used, and the latter alone. */
double loss_load(const struct evidence *evidence);
double loss_steal(const struct evidence *evidence);

#endif
