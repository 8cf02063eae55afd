/* What a launch may have lost while it ran: to an SMT sibling, or to memory traffic. Pure. */
#ifndef JUDGE_SHARING_H
#define JUDGE_SHARING_H

#include "judge/series.h"

/* Whether neither can have slowed it much. */
bool sharing_is_slight(const struct launch *launch);

/* The part of its running time on shared cores that the program would need on its own. Many are
 * hardly slowed by a sibling, and a few launches that had their cores for half of the time show it.
 * Returns 0 without those. */
double sharing_speedup(const struct evidence *evidence, bool baseline);

/* The least speed at which a launch may have run for each reason, where 1 is undisturbed. */
double sharing_core_speed(const struct launch *launch, double speedup);
double sharing_cache_speed(const struct launch *launch);

/* Sets values[N] to what samples[N] would have been with cores and memory to itself, going by the
 * samples that are not `shared`, of which there must be one. A sibling is taken to slow all runs
 * alike, so a run that stands out among the shared ones still does. */
void sharing_project(double *values, struct sample *const *samples, const bool *shared,
		     size_t count, const struct evidence *evidence);

/* What a large program's figure, of at least `least`, may have been without traffic that no witness
 * saw, such as another guest's: as low as in the fastest launch of any round, or half if that was
 * far faster. */
double sharing_quietest(const struct finding *finding, double least);

#endif
