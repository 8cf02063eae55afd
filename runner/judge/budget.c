#include "judge/budget.h"

#include "judge/constants.h"

#include <sys/param.h>

size_t budget_valid_launches(const struct situation *start, const struct situation *now)
{
	return now->launches - now->invalid_launches - (start->launches - start->invalid_launches);
}

bool budget_has_time_for(const struct situation *now, double launches)
{
	return now->left_s > (launches - 1 + TIME_RESERVE) * now->launch_s + REST_S;
}

bool budget_has_spare_time(const struct situation *now)
{
	return now->left_s > now->elapsed_s && budget_has_time_for(now, 1);
}

bool budget_may_await_cores(const struct situation *now)
{
	return now->patient && now->core_wait_s < CORE_WAIT_S;
}

static bool has_default_repeat(const struct step *step)
{
	return step->repeat_min == DEFAULT_REPEAT_MIN && step->repeat_max == DEFAULT_REPEAT_MAX;
}

/* Whether a doubt is better served by a longer round than by another. */
static bool extends_rounds(const struct situation *now)
{
	return now->step->baseline && has_default_repeat(now->step) && now->patient;
}

/* Whether it can spend its launches on a few of its benchmarks. */
static bool chooses_suspects(const struct situation *now)
{
	return extends_rounds(now) && now->can_leave_out;
}

static double round_s(const struct situation *start, const struct situation *now)
{
	return now->elapsed_s - start->elapsed_s;
}

static bool is_long(const struct situation *start, const struct situation *now)
{
	return round_s(start, now) > LONG_ROUND_S;
}

bool budget_judges_only_wall(const struct situation *now)
{
	for (size_t i = 0; i < now->question_count; i++) {
		const struct question *question = &now->questions[i];

		if (expectation_has_bounds(question->expectation) &&
		    (question->series->kind != METRIC_WALL || question->expectation->relative ||
		     question->expectation->statistic != STAT_MEAN))
			return false;
	}
	return expectation_has_bounds(now->questions[0].expectation);
}

static bool is_costly(const struct situation *start, const struct situation *now)
{
	return budget_valid_launches(start, now) >= INTERVAL_LAUNCHES &&
	       budget_judges_only_wall(now) && round_s(start, now) > COSTLY_ROUND_S;
}

bool budget_is_time_to_look(const struct situation *start, const struct situation *now,
			    size_t next_look)
{
	const struct step *step = now->step;
	size_t valid = budget_valid_launches(start, now);
	size_t least = MIN(MAX(step->repeat_min, INTERVAL_LAUNCHES), step->repeat_max);

	if (valid >= least)
		return valid >= next_look || !next_look ||
		       (valid == least && next_look < least * LOOK_GROWTH);
	return valid >= MAX(next_look, FIRST_LOOK) &&
	       ((has_default_repeat(step) && (is_long(start, now) || is_costly(start, now))) ||
		!budget_has_time_for(now, (double)(FAILURES_NEEDED * least - valid)));
}

bool budget_has_room(const struct situation *start, const struct situation *now)
{
	size_t valid = budget_valid_launches(start, now);
	size_t invalid = now->invalid_launches - start->invalid_launches;

	if (valid >= (extends_rounds(now) ? COMPARISON_LAUNCHES : now->step->repeat_max) ||
	    invalid > MAX(valid, now->step->repeat_min))
		return false;
	if (valid < now->step->repeat_min)
		return valid + invalid < FIRST_LOOK || budget_has_time_for(now, 1);
	return now->samples - start->samples < ROUND_SAMPLES &&
	       (budget_has_spare_time(now) ||
		(chooses_suspects(now) &&
		 now->elapsed_s < SUSPECTS_TIME_PART * (now->elapsed_s + now->left_s) &&
		 budget_has_time_for(now, 1)));
}

/* Whether the launches up to the next look would go past the spare time. */
static bool is_short_of_time(const struct situation *now, double taken)
{
	return now->left_s - now->elapsed_s < 2 * (LOOK_GROWTH - 1) * taken * now->launch_s;
}

bool budget_is_worth_more(const struct situation *start, const struct situation *now,
			  const struct verdict *verdict)
{
	double taken = (double)budget_valid_launches(start, now);
	/* The estimate is red, or the bound lies in the inner half of its interval. */
	bool is_suspect = verdict->is_outside || verdict->launches_needed > 8 * taken;

	if (verdict->doubt == DOUBT_NONE || verdict->doubt == DOUBT_INVALID)
		return false;
	/* Of many rough estimates some are red by chance, so the rest of the time is theirs. */
	if (chooses_suspects(now) && is_short_of_time(now, taken))
		return verdict->is_outside;
	if (taken >= now->step->repeat_max)
		return verdict->doubt != DOUBT_NOISE &&
		       (is_suspect ? !verdict->is_precise
				   : round_s(start, now) < LONG_COMPARISON_S);
	if (verdict->doubt == DOUBT_NOISE && verdict->noise == NOISE_CORE)
		return budget_may_await_cores(now);
	if (!is_long(start, now))
		return verdict->doubt != DOUBT_NOISE || isfinite(verdict->launches_needed);
	return verdict->launches_needed <= 2.0 * now->step->repeat_max ||
	       (verdict->doubt == DOUBT_SPREAD && !verdict->is_precise);
}

bool budget_is_thorough(const struct situation *start, const struct situation *now)
{
	return is_long(start, now) || extends_rounds(now);
}
