/* One thing to judge, and the answer that one round gives to it. Plain data. */
#ifndef JUDGE_QUESTION_H
#define JUDGE_QUESTION_H

#include "judge/bracket.h"
#include "judge/cluster.h"

struct question {
	const struct step *step;
	const struct expectation *expectation;
	const struct series *series;
	const struct series *against; /* of the metric that a ratio is to, or NULL */
	const double *checks;         /* for each item of the series, as in struct sample */
	enum code readiness; /* UNRESOLVED or UNSUPPORTED when it cannot be judged; or PASS */
	unsigned family;     /* that share one chance of a false FAIL; at least 1 */
};

/* What kept a round from a verdict. */
enum doubt {
	DOUBT_NONE,
	DOUBT_INVALID,  /* over half of the samples were invalid */
	DOUBT_TOO_FEW,  /* the statistic has no interval yet */
	DOUBT_SPREAD,   /* the interval straddles the bound */
	DOUBT_OUTLIERS, /* it passes, unless slow launches are commoner than they seem */
	DOUBT_NOISE,    /* the brackets reach to the bound */
};

struct verdict {
	enum code code; /* PASS, FAIL or INCONCLUSIVE */
	enum doubt doubt;
	enum noise noise; /* that widens the brackets most */
	double wait_part; /* their width that is due to waiting, as a part of the figure */
	double core_part; /* the same for a shared core */
	size_t launches;
	size_t shared_launches; /* left out, since a sibling was busy */
	bool is_outside;        /* the figure, going by the upper ends of the brackets */
	bool is_precise;        /* more launches would hardly move the figure */
	double launches_needed; /* to end the doubt, going by these; infinite when none would */
	size_t valid, invalid;  /* samples */
	struct cluster cluster;
	bool cluster_is_dropped;
};

/* Whether a value satisfies an expectation or a validation. */
static inline bool expectation_admits(const struct expectation *expectation, double value)
{
	if (expectation->relation == RELATION_LESS)
		return value < expectation->high;
	if (expectation->relation == RELATION_GREATER)
		return value > expectation->low;
	return value >= expectation->low && value <= expectation->high;
}

#endif
