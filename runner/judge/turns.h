/* What a paced team got done while only some of its threads ran. Pure.
 *
 * A team that meets at barriers gets nothing done then, and one whose first thread does all the
 * work may lose nothing. Launches differ by chance in how much such time they have, and what they
 * then still needed with all threads running shows which kind the program is. */
#ifndef JUDGE_TURNS_H
#define JUDGE_TURNS_H

#include "judge/series.h"

struct turn_worth {
	double most;    /* the part of such time that can have been progress, from 0 to 1 */
	double usual_s; /* as much of it as every launch had, which always counts in full */
};

/* From all the paced launches of the command, or of its baseline. */
struct turn_worth turns_find_worth(const struct evidence *evidence, bool baseline);

/* The longest that a paced launch can have taken undisturbed. */
double turns_longest_s(const struct launch *launch, struct turn_worth worth);

#endif
