/* Where an expectation stands after its rounds so far, and when to look at a round. Pure. */
#ifndef JUDGE_STANDING_H
#define JUDGE_STANDING_H

#include "judge/verdict.h"

/* A zeroed struct has had no round. */
struct standing {
	unsigned passes, fails, doubts;
	unsigned round;        /* the last that gave a code, or else the last of all */
	enum code code;        /* that round's */
	unsigned pooled_from;  /* `shared_since`, as it was for that round */
	enum doubt doubt;      /* the last round's */
	unsigned shared_since; /* the first of the latest rounds that all had shared cores, or 0 */
};

void standing_add_round(struct standing *standing, unsigned round, enum code code,
			enum doubt doubt);

/* FAIL takes two rounds that say so. PASS takes one more than have failed. Else INCONCLUSIVE. */
enum code standing_code(const struct standing *standing);

/* Whether another round could change that. Without `patient`, only a FAIL earns one. */
bool standing_is_open(const struct standing *standing, bool patient);

/* Turns the finding of the round that stands into that of all the rounds. */
void standing_amend(const struct standing *standing, struct finding *finding);

/* The number of valid launches at which a round is judged next, after it was at `last` (0 at
 * first). The looks are few and fixed, since each is another chance to be wrong. */
unsigned standing_next_look(const struct step *step, unsigned last);

#endif
