#include "judge/experiment.h"

#include "base/clock.h"
#include "base/mem.h"
#include "clock/constants.h"
#include "judge/constants.h"

#include <math.h>
#include <sys/param.h>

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
 * run, or only in the first few, fits this order. The last trial leaves the files of a pass. */
static const enum arm order[2 * TRIALS_PER_ARM] = {
	ARM_CORRECTED, ARM_CORRECTED, ARM_REPLAYED, ARM_CORRECTED,
	ARM_REPLAYED,  ARM_REPLAYED,  ARM_REPLAYED, ARM_CORRECTED,
};

/* These trials, one of each arm, are left out where void ones have used up the room. */
enum {
	FIRST_OPTIONAL = 3,
	END_OF_OPTIONAL = 5
};

struct progress {
	size_t place; /* in `order` */
	size_t voids;
	bool paced, has_used_spare, saw_sharing;
	double core_wait_s;
	/* The longest strict trial that passed, and the most of a void one that was its own. */
	int64_t passed_ns, voided_ns;
	bool has_passed;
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

/* The most that others can have added to a trial's corrected time, without making it wait. */
static int64_t slowed_ns(const struct trial_record *trial)
{
	const struct clock_totals *totals = &trial->clock.totals;
	double delay_part =
		(double)totals->delay_ns / (double)(totals->delay_ns + totals->busy_ns + 1);
	double part = trial->shared_core ? GENEROUS_PART : COLD_CACHE_PART / 2 * delay_part;

	return (int64_t)(part * (double)totals->busy_ns);
}

bool experiment_may_void(const struct trial_record *trial)
{
	return judge_trial(trial) == STANDS_CORRECTED && !trial->mode.generous &&
	       seconds_of(slowed_ns(trial)) >= NOTABLE_DELAY_S;
}

/* Returns false if the trial ends the experiment. */
static bool count_trial(struct progress *progress, const struct trial_record *trial,
			enum experiment_state state, bool may_repace)
{
	int64_t own_ns = trial->clock.totals.elapsed_ns - trial->clock.totals.outside_ns;
	bool is_void = experiment_may_void(trial);

	progress->core_wait_s += trial->core_wait_s;
	if (state == EXPERIMENT_GOES_ON) {
		if (trial->mode.arm == ARM_CORRECTED && !trial->mode.generous) {
			progress->has_passed = true;
			progress->passed_ns = MAX(progress->passed_ns, own_ns);
		}
		progress->place++;
	} else if (may_repace && needs_other_pacing(trial, state) &&
		   !(is_void && progress->paced)) {
		progress->paced = !progress->paced;
		progress->has_used_spare = true;
	} else if (is_void) {
		progress->voids++;
		progress->saw_sharing = trial->shared_core;
		progress->voided_ns = MAX(progress->voided_ns, own_ns - slowed_ns(trial));
	} else if (state == STANDS_NOT_REPEATED && !progress->has_used_spare && !progress->voids) {
		progress->has_used_spare = true;
	} else {
		return false;
	}
	return true;
}

/* Leaves out optional trials until the rest fit, and returns whether they can. */
static bool fit_into(struct progress *progress, size_t room)
{
	size_t optional =
		END_OF_OPTIONAL - MIN(MAX(progress->place, FIRST_OPTIONAL), END_OF_OPTIONAL);

	while (progress->place >= FIRST_OPTIONAL && progress->place < END_OF_OPTIONAL &&
	       COUNT_OF(order) - progress->place > room) {
		progress->place++;
		optional--;
	}
	return COUNT_OF(order) - progress->place - optional <= room;
}

/* After a void trial, the generous clock first shows whether speed can be the cause at all. */
static struct trial_mode next_mode(const struct progress *progress)
{
	struct trial_mode mode = {order[progress->place], progress->paced,
				  .is_last = progress->place + 1 == COUNT_OF(order)};

	if (mode.arm != ARM_CORRECTED || !progress->voids)
		return mode;
	mode.generous = progress->has_passed || !progress->place;
	if (!mode.generous && progress->saw_sharing)
		mode.core_wait_s = fmax(TRIAL_CORE_WAIT_S - progress->core_wait_s, 0);
	return mode;
}

struct experiment_step experiment_next(const struct trial_record *trials, size_t count,
				       bool may_correct)
{
	enum experiment_state state = judge_first(trials, may_correct);
	bool may_pace = !trials->clock.totals.interrupted;
	struct progress progress = {.paced = may_pace && is_team(trials) &&
					     trials->clock.width > TEAM_WIDTH};

	for (size_t i = 1; i < count && state == EXPERIMENT_GOES_ON; i++) {
		state = judge_trial(&trials[i]);
		if (!count_trial(&progress, &trials[i], state, may_pace && i == 1) ||
		    !fit_into(&progress, TRIAL_LIMIT - i - 1))
			break;
		state = progress.has_passed && progress.voided_ns > progress.passed_ns
				? STANDS_CORRECTED
				: EXPERIMENT_GOES_ON;
	}
	if (state != EXPERIMENT_GOES_ON || progress.place == COUNT_OF(order))
		return (struct experiment_step){.state = state ? state : EXPERIMENT_EXCUSES};
	return (struct experiment_step){state, next_mode(&progress)};
}
