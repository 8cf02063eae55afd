#include "run/proof.h"

#include "base/clock.h"
#include "base/units.h"

const char *proof_arm_name(const struct trial_record *trial)
{
	struct trial_mode mode = trial->mode;

	if (mode.arm == ARM_FIRST)
		return "real clock";
	if (mode.arm == ARM_REPLAYED)
		return mode.paced ? "delay shown, paced" : "delay shown";
	if (experiment_may_void(trial))
		return "delay taken out, slowed by other work";
	if (mode.generous)
		return "delay and a third of CPU time taken out";
	return mode.paced ? "delay taken out, paced" : "delay taken out";
}

struct counts {
	unsigned shown, shown_failed, corrected, corrected_passed, voids, generous_passed;
	unsigned uncovered;
};

static struct counts count_trials(const struct trial_record *trials, size_t count)
{
	struct counts counts = {0};

	for (const struct trial_record *trial = trials; trial < trials + count; trial++) {
		bool passed = trial->end == TRIAL_PASSED;
		/* The trial after which the pacing was changed is of neither arm. */
		bool counted = trial->mode.paced == trials[count - 1].mode.paced;

		counts.shown += trial->mode.arm == ARM_REPLAYED;
		counts.shown_failed += trial->mode.arm == ARM_REPLAYED && !passed;
		counts.corrected += trial->mode.arm == ARM_CORRECTED && counted;
		counts.corrected_passed += trial->mode.arm == ARM_CORRECTED && passed;
		counts.voids += experiment_may_void(trial) && counted;
		counts.generous_passed += trial->mode.generous && passed;
		counts.uncovered |= trial->clock.uncovered;
	}
	return counts;
}

static struct error describe_trials(enum experiment_state state, struct counts counts,
				    const struct trial_record *last, const char *delay)
{
	struct error text;

	if (state == EXPERIMENT_EXCUSES)
		error_format(&text,
			     "failed after %s of delay; then failed %u of %u times when shown that "
			     "delay, and passed %u of %u with it taken out%s",
			     delay, counts.shown_failed, counts.shown, counts.corrected_passed,
			     counts.corrected - counts.voids, last->mode.paced ? " (paced)" : "");
	else if (state == STANDS_CORRECTED)
		error_format(&text, "it also failed with the delay taken out (%u of %u times)",
			     counts.corrected - counts.corrected_passed,
			     counts.corrected - counts.generous_passed);
	else if (state == STANDS_NOT_REPEATED)
		error_format(
			&text,
			"its %s of delay is not shown to be the cause: shown that delay again, "
			"it passed %u of %u times",
			delay, counts.shown - counts.shown_failed, counts.shown);
	else if (state == STANDS_OTHER_WAY)
		error_format(&text, "run again, it failed in another way");
	else
		error_format(
			&text,
			"run again on lull's clock it %s, which may be lull's fault, so the real "
			"clock's result stands; try `lull exec --clock=%s -- COMMAND`",
			last->end == TRIAL_TIMED_OUT ? "hung" : "crashed",
			last->mode.paced ? "paced" : "corrected");
	return text;
}

static struct error describe_no_trial(enum experiment_state state, const struct clock_report *clock,
				      const char *delay, const char *no_correction)
{
	struct error text = {0};

	if (state == STANDS_BYPASS)
		error_format(&text, "'%s' %s", clock->bypass_name,
			     corrected_bypass_phrase(clock->bypass));
	else if (state == STANDS_TOO_LARGE)
		error_format(&text, "it has more than %d threads or %d timers at once",
			     CLOCK_TASK_LIMIT, CLOCK_TIMER_LIMIT);
	else
		error_format(&text, "%s", no_correction);
	error_prefix(&text, "it was delayed by %s, but lull cannot test whether that is the cause",
		     delay);
	return text;
}

struct error proof_text(enum experiment_state state, const struct trial_record *trials,
			size_t count, const char *no_correction)
{
	struct quantity_text delay =
		quantity_text(seconds_of(trials->clock.recorded_ns), DIMENSION_TIME);
	struct counts counts = count_trials(trials, count);
	const char *uncovered = corrected_uncovered_phrase(counts.uncovered);

	if (state >= STANDS_BYPASS)
		return describe_no_trial(state, &trials->clock, delay.text, no_correction);
	if (count == 1)
		return (struct error){0};
	struct error text = describe_trials(state, counts, &trials[count - 1], delay.text), whole;

	if (counts.voids && state == EXPERIMENT_EXCUSES) {
		error_format(&whole,
			     "%s; %u more failed while other work slowed its core, so %u of the "
			     "passes had a third of their CPU time taken out too",
			     text.text, counts.voids, counts.generous_passed);
		return whole;
	}
	if (state == EXPERIMENT_EXCUSES || !(uncovered || trials->clock.bypass))
		return text;
	if (uncovered)
		error_format(&whole, "%s; but it uses %s", text.text, uncovered);
	else
		error_format(&whole, "%s; but '%s' %s", text.text, trials->clock.bypass_name,
			     corrected_bypass_phrase(trials->clock.bypass));
	return whole;
}
