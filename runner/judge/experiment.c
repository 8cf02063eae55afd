#include "judge/experiment.h"

#include "base/clock.h"
#include "base/mem.h"

/* Less than this is what an idle machine gives. Measured: the waits of a program that starts a
 * thread and sleeps ten times. */
#define LEAST_DELAY_NS (100 * NS_PER_US)
/* A test is paced if the overlap of its threads leaves more than this part of its time in doubt.
 * Chosen: a third of the tightest margin in the gauntlet. */
#define TEAM_DOUBT_PART 0.05
/* And from its first trial on, if this many of them want a CPU on average. Chosen: halfway between
 * threads that take turns and a pair that works side by side. */
#define TEAM_WIDTH 1.5

/* A test that always fails is done after one trial. No bug that comes every second, third or fourth
 * run, or only in the first few, fits this order, even with the spare trial. */
static const enum arm order[2 * TRIALS_PER_ARM] = {
	ARM_CORRECTED, ARM_CORRECTED, ARM_REPLAYED, ARM_CORRECTED,
	ARM_REPLAYED,  ARM_REPLAYED,  ARM_REPLAYED, ARM_CORRECTED,
};

static bool is_team(const struct trial_record *trial)
{
	return trial->clock.doubt_part > TEAM_DOUBT_PART &&
	       trial->clock.crowded_part < trial->clock.doubt_part / 2;
}

static enum experiment_state judge_first(const struct trial_record *first, bool may_correct)
{
	const struct clock_report *clock = &first->clock;
	bool uses_time = clock->totals.was_read || clock->totals.has_waited;

	if (first->end != TRIAL_FAILED)
		return STANDS_ALONE;
	if (!uses_time && !clock->bypass)
		return STANDS_NO_TIME;
	if (clock->recorded_ns < LEAST_DELAY_NS)
		return STANDS_NO_DELAY;
	if (!uses_time)
		return STANDS_BYPASS;
	if (clock->totals.spoilt)
		return STANDS_TOO_LARGE;
	return may_correct ? EXPERIMENT_GOES_ON : STANDS_FORBIDDEN;
}

/* What a trial shows if it may not be made again. */
static enum experiment_state judge_trial(const struct trial_record *trial)
{
	bool corrected = trial->mode.arm == ARM_CORRECTED;

	if (trial->end == TRIAL_CRASHED || trial->end == TRIAL_TIMED_OUT)
		return STANDS_CLOCK_FAULT;
	if (trial->end == TRIAL_FAILED && !trial->fails_alike)
		return STANDS_OTHER_WAY;
	if (trial->clock.totals.spoilt)
		return STANDS_TOO_LARGE;
	if (corrected == (trial->end == TRIAL_PASSED))
		return EXPERIMENT_GOES_ON;
	return corrected ? STANDS_CORRECTED : STANDS_NOT_REPEATED;
}

/* Pacing narrows a team's doubt, but costs time and can disturb a program. Only the first trial may
 * show that the other choice is the better. */
static bool needs_other_pacing(const struct trial_record *trial, enum experiment_state state)
{
	if (trial->mode.paced)
		return state == STANDS_CORRECTED ||
		       (state == STANDS_OTHER_WAY && trial->clock.totals.interrupted);
	return state == STANDS_CORRECTED && is_team(trial);
}

struct experiment_step experiment_next(const struct trial_record *trials, size_t count,
				       bool may_correct)
{
	enum experiment_state state = judge_first(trials, may_correct);
	bool paced = is_team(trials) && trials->clock.width > TEAM_WIDTH &&
		     !trials->clock.totals.interrupted;
	bool has_spare = true;
	size_t done = 0;

	for (size_t i = 1; i < count && state == EXPERIMENT_GOES_ON; i++) {
		state = judge_trial(&trials[i]);
		done += state == EXPERIMENT_GOES_ON;
		bool repaces = i == 1 && !trials->clock.totals.interrupted &&
			       needs_other_pacing(&trials[i], state);

		if (has_spare && (repaces || state == STANDS_NOT_REPEATED)) {
			paced ^= repaces;
			has_spare = false;
			state = EXPERIMENT_GOES_ON;
		}
	}
	if (state != EXPERIMENT_GOES_ON || done == COUNT_OF(order))
		return (struct experiment_step){.state = state ? state : EXPERIMENT_EXCUSES};
	return (struct experiment_step){state, {order[done], paced, done + 1 == COUNT_OF(order)}};
}
