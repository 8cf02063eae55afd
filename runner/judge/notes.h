/* Remarks on a finding that do not bear on its code. Pure. */
#ifndef JUDGE_NOTES_H
#define JUDGE_NOTES_H

#include "judge/question.h"

/* For a finding with figures. */
void notes_add(struct finding *finding, const struct question *question,
	       const struct verdict *verdict);

#endif
