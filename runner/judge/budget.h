/* How many launches and how much time a round may take. Pure. `start` is the situation in which
 * the round began. */
#ifndef JUDGE_BUDGET_H
#define JUDGE_BUDGET_H

#include "judge/question.h"

enum {
	FIRST_LOOK = 2,          /* launches: the fewest that have a spread */
	ROUND_SAMPLES = 1000000, /* after so many, a round takes no more launches than it must */
};

/* All that the judge may know. A launch of the command and one of its baseline count as one. */
struct situation {
	const struct step *step;
	const struct question *questions; /* launches may add more, but none moves */
	size_t question_count;
	struct evidence evidence; /* but for its round */
	size_t launches, invalid_launches, samples;
	unsigned cpus;
	double elapsed_s, left_s; /* since the step began, and until its timeout */
	double launch_s;          /* the longest that a launch has taken of late */
	double core_wait_s;       /* spent so far on waiting for cores that nobody shares */
	bool can_leave_out;       /* a launch can measure some questions without the rest */
	bool patient;             /* time may be spent on waiting for interference to pass */
	bool busy;                /* other load was on its CPUs when the step began */
};

size_t budget_valid_launches(const struct situation *start, const struct situation *now);

bool budget_has_time_for(const struct situation *now, double launches);

/* What is not needed for a verdict leaves half of the time to the rest of the test. */
bool budget_has_spare_time(const struct situation *now);

bool budget_may_await_cores(const struct situation *now);

/* Whether all that is judged is the mean time of a launch. */
bool budget_judges_only_wall(const struct situation *now);

/* Long launches are not all needed where the test has not asked for them, and the timeout may not
 * allow them. */
bool budget_is_time_to_look(const struct situation *start, const struct situation *now,
			    size_t next_look);

/* Whether a round may take another launch. */
bool budget_has_room(const struct situation *start, const struct situation *now);

/* A doubt that stays takes the colour of its estimate, so a rough estimate is worth improving. */
bool budget_is_worth_more(const struct situation *start, const struct situation *now,
			  const struct verdict *verdict);

/* Whether the round has outlasted passing noise, so that another would find the same spread. */
bool budget_is_thorough(const struct situation *start, const struct situation *now);

#endif
