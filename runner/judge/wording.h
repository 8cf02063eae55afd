/* The sentences of a finding: its cause, its remedy and its notes. Pure. */
#ifndef JUDGE_WORDING_H
#define JUDGE_WORDING_H

#include "judge/cluster.h"
#include "judge/verdict.h"

/* For a judged finding. `dropped` of the round's `total` samples were invalid or broken. */
void wording_explain(struct finding *finding, const struct question *question,
		     const struct evidence *evidence, enum doubt doubt, size_t dropped,
		     size_t total);

/* Names the VALIDATE line that the most samples broke, once they have their checks. */
void wording_blame_invalid(struct finding *finding, const struct step *step);

void wording_note_cluster(struct finding *finding, const struct cluster *cluster, bool set_aside);
void wording_note_own_cores(struct finding *finding, size_t own, size_t all);

#endif
