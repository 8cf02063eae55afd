/* One expectation's verdict on one round. Pure.
 *
 * PASS needs the whole interval inside the bound, whatever part of the interference was real;
 * FAIL needs it outside in the same way. Confirming a FAIL is the caller's job. */
#ifndef JUDGE_VERDICT_H
#define JUDGE_VERDICT_H

#include "judge/series.h"

/* With fewer processes than this in a round, the point estimate is judged. */
enum {
	INTERVAL_PROCESSES = 5
};

/* What kept a round from a verdict. */
enum doubt {
	DOUBT_NONE,
	DOUBT_INVALID,       /* over half of the samples were invalid or broken */
	DOUBT_TOO_FEW,       /* the statistic has no interval yet */
	DOUBT_SPREAD,        /* the interval straddles the bound */
	DOUBT_INTERFERENCE,  /* the bound lies between the raw and the corrected figure */
	DOUBT_SHARED_CORE,   /* the same, since an SMT sibling was busy */
	DOUBT_SHARED_MEMORY, /* the same, since others kept evicting its memory */
};

struct verdict {
	enum doubt doubt;
	bool settled; /* false while more samples are wanted, even if there is a code */
};

struct question {
	const struct step *step;
	const struct expectation *expectation;
	const struct series *series;
};

/* Fills the finding, which gets a sample for each of the series' items, without `checks`. */
struct verdict verdict_reach(struct finding *finding, const struct question *question,
			     const struct evidence *evidence);

/* Whether a value satisfies an expectation or a validation. */
bool expectation_admits(const struct expectation *expectation, double value);

#endif
