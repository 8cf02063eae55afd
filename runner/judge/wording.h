/* The sentences of a finding: its cause, its remedy and its notes. Pure. */
#ifndef JUDGE_WORDING_H
#define JUDGE_WORDING_H

#include "judge/question.h"

/* What a finding's code rests on. */
struct grounds {
	struct verdict verdict; /* of the round that it describes */
	unsigned passes, fails; /* rounds */
	bool out_of_time;
	double launch_s;
};

void wording_explain(struct finding *finding, const struct question *question,
		     const struct evidence *evidence, const struct grounds *grounds);

#endif
