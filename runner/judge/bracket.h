/* Noise only adds time, so each sample's undisturbed value lies between two figures that the
 * evidence allows. docs/verdicts.md gives the rules and their reasons. Pure. */
#ifndef JUDGE_BRACKET_H
#define JUDGE_BRACKET_H

#include "judge/series.h"

/* The summed widths of a round's brackets by cause, and the sum of their upper ends. */
struct blur {
	double waits, cores, memory, total;
};

/* Sets low, high and disturbed in the samples of the evidence's round, which stand in the same
 * order as the series' items. */
struct blur bracket_samples(struct sample *samples, const struct series *series,
			    const struct evidence *evidence, const struct expectation *expectation);

#endif
