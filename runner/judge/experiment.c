#include "judge/experiment.h"

#include "base/clock.h"
#include "base/mem.h"
#include "judge/constants.h"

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
 * run, or only in the first few, fits this order, even with spare and void trials. The last leaves
 * the files of a run that passed. */
static const enum arm order[2 * TRIALS_PER_ARM] = {
	ARM_CORRECTED, ARM_CORRECTED, ARM_REPLAYED, ARM_CORRECTED,
	ARM_REPLAYED,  ARM_REPLAYED,  ARM_REPLAYED, ARM_CORRECTED,
};

/* This trial and the next, one of each arm, make room for void ones. */
enum { FIRST_OPTIONAL = 3 };

struct progress {
	size_t place; /* in `order` */
	size_t voids;
	bool paced, has_used_spare;
	double core_wait_s;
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

static bool is_left_out(const struct progress *progress, size_t place)
{
	return progress->voids && (place == FIRST_OPTIONAL || place == FIRST_OPTIONAL + 1);
}

static size_t trials_left(const struct progress *progress)
{
	size_t count = 0;

	for (size_t place = progress->place; place < COUNT_OF(order); place++)
		count += !is_left_out(progress, place);
	return count;
}

/* Counts a trial, after which there is room for so many more. */
static enum experiment_state count_trial(struct progress *progress, const struct trial_record *trial,
					 bool may_pace, size_t room)
{
	enum experiment_state state = judge_trial(trial);
	struct progress then = *progress;
	bool is_void = state == STANDS_CORRECTED && trial->shared_core;
	bool repaces = may_pace && !progress->place && !progress->has_used_spare &&
		       needs_other_pacing(trial, state) && !(is_void && progress->paced);

	then.core_wait_s += trial->core_wait_s;
	if (state == EXPERIMENT_GOES_ON) {
		then.place++;
	} else if (repaces || (state == STANDS_NOT_REPEATED && !progress->has_used_spare)) {
		then.paced ^= repaces;
		then.has_used_spare = true;
	} else if (is_void && then.core_wait_s < TRIAL_CORE_WAIT_S) {
		then.voids++;
	} else {
		return state;
	}
	while (is_left_out(&then, then.place))
		then.place++;
	if (trials_left(&then) > room)
		return state;
	*progress = then;
	return EXPERIMENT_GOES_ON;
}

static struct trial_mode next_mode(const struct progress *progress)
{
	struct trial_mode mode = {order[progress->place], progress->paced,
				  .is_last = progress->place + 1 == COUNT_OF(order)};

	if (mode.arm == ARM_CORRECTED && progress->voids)
		mode.core_wait_s = TRIAL_CORE_WAIT_S - progress->core_wait_s;
	else if (mode.is_last)
		mode.core_wait_s = LAST_TRIAL_CORE_WAIT_S;
	return mode;
}

struct experiment_step experiment_next(const struct trial_record *trials, size_t count,
				       bool may_correct)
{
	enum experiment_state state = judge_first(trials, may_correct);
	bool may_pace = !trials->clock.totals.interrupted;
	struct progress progress = {.paced = may_pace && is_team(trials) &&
					     trials->clock.width > TEAM_WIDTH};

	for (size_t i = 1; i < count && state == EXPERIMENT_GOES_ON; i++)
		state = count_trial(&progress, &trials[i], may_pace, TRIAL_LIMIT - i - 1);
	if (state != EXPERIMENT_GOES_ON || progress.place == COUNT_OF(order))
		return (struct experiment_step){.state = state ? state : EXPERIMENT_EXCUSES};
	return (struct experiment_step){state, next_mode(&progress)};
}
