/* One round of a step: launches until every open expectation is clear, or the budget is spent. */
#ifndef RUN_ROUND_H
#define RUN_ROUND_H

#include "judge/standing.h"
#include "measure/sampler.h"

/* One expectation, over the rounds of its step. */
struct trial {
	const struct expectation *expectation;
	struct metric *metric;
	bool open;
	struct standing standing;
	enum code code;         /* of the latest look */
	struct verdict verdict; /* likewise */
};

struct rounds {
	struct sampler sampler;
	struct trial *trials; /* one for each of the claims, as of the latest look */
	size_t trial_count;
	enum clock_use clock_use[2];
	bool no_correction;
	bool patient; /* time may be spent on waiting for interference to pass */
};

/* Adds the round to the standing of each open trial. A round that finds it needs closer looks at
 * the launches starts again with them, under the next number. -1 is the sampler's failure. */
int round_run(struct rounds *rounds);

/* Whether the timeout leaves room for so many more launches like those so far. */
bool round_has_time(const struct rounds *rounds, unsigned launches);

struct evidence round_evidence(const struct rounds *rounds, unsigned round);

/* The rounds since `pooled_from`, unless that is 0, are taken in too if only they settle it. */
struct verdict round_judge(const struct rounds *rounds, const struct trial *trial, unsigned round,
			   unsigned pooled_from, struct finding *finding);

#endif
