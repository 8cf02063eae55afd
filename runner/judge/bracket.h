/* Noise only adds time, so each sample's undisturbed value lies between two figures that the
 * evidence allows. Every source of noise acts here and nowhere else. Pure. */
#ifndef JUDGE_BRACKET_H
#define JUDGE_BRACKET_H

#include "judge/series.h"

enum noise {
	NOISE_WAITS,   /* for a CPU */
	NOISE_OUTSIDE, /* for a program outside the test */
	NOISE_CORE,    /* a busy SMT sibling */
	NOISE_CACHES,  /* that went cold while it waited */
	NOISE_COUNT,
};

/* Each less the value of the sample, so that seven digits are ample. */
struct bracket {
	float low, likely, high;
};

/* The summed widths of a round's brackets by cause, and the sum of their upper ends. */
struct widths {
	double of[NOISE_COUNT], total;
	bool never_varies;
};

/* Sets brackets[N], which starts zeroed, for each item N of the series that the round has on one
 * side, and adds to the widths. */
void bracket_samples(struct bracket *brackets, const struct series *series,
		     const struct evidence *evidence, bool baseline,
		     const struct expectation *expectation, struct widths *widths);

#endif
