/* One look at one round, for one expectation. Pure.
 *
 * PASS needs the whole interval inside the bound, whatever part of the interference was real;
 * FAIL needs it outside in the same way. When to look is up to judge/sequence.h. */
#ifndef JUDGE_VERDICT_H
#define JUDGE_VERDICT_H

#include "judge/question.h"

enum {
	FINDING_SAMPLE_LIMIT = 200000, /* of more, a finding keeps an even selection */
};

/* Each verdict is wrong with probability `error_rate` at most. If `finding` is given, it is filled
 * with the figures and the samples, but no words. */
struct verdict verdict_reach(const struct question *question, const struct evidence *evidence,
			     double error_rate, struct finding *finding);

#endif
