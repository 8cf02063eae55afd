/* Does what the judge says, with made-up launches and no clock. */
#ifndef TESTS_STEPPING_H
#define TESTS_STEPPING_H

#include "testing.h"

#include "judge/sequence.h"

#include <stdlib.h>

/* Set the fields down to `timeout_s`. */
struct trial {
	/* Fills in a launch, and returns its sample; NAN if it fails in that mode. */
	double (*launch)(struct trial *trial, enum launch_mode mode, struct launch *launch);
	const char *claim, *repeat;
	struct habits habits; /* that probes would find */
	unsigned cpus, family;
	bool busy, impatient;
	double timeout_s;

	size_t runs, launches, by_mode[LAUNCH_MODE_COUNT];
	unsigned rounds, probes;
	double elapsed_s;
	struct finding finding;
};

static inline void trial_launch(struct trial *trial, const struct step_action *action,
				struct situation *now, struct series *series,
				struct launch **launches)
{
	struct launch launch = launch_unknown();

	launch.cpus = now->cpus;
	double value = trial->launch(trial, action->mode, &launch);

	trial->runs++;
	trial->elapsed_s += now->launch_s = launch.wall_s;
	now->evidence.habits[0].refuses[action->mode] = isnan(value);
	if (isnan(value) ||
	    (action->kind == ACTION_WARM_UP && launch.wall_s < action->counts_from_s))
		return;
	trial->by_mode[action->mode]++;
	trial->rounds = launch.round = action->round;
	*APPEND(series->items, series->count) =
		(struct observation){.launch = now->launches++, .value = value};
	*APPEND(*launches, now->evidence.launch_count) = launch;
	now->evidence.launches = *launches;
}

static inline enum code trial_run(struct trial *trial)
{
	struct series series = {strncmp(trial->claim, "wall", 4) ? METRIC_DURATION : METRIC_WALL,
				.dimension = DIMENSION_TIME};
	struct sequence sequence = {0};
	struct launch *launches = NULL;
	struct step step;
	struct error err;

	step_init(&step);
	assert_int_equal(step_set(&step, "expect", trial->claim, 1, &err), 0);
	assert_true(!trial->repeat || step_set(&step, "repeat", trial->repeat, 2, &err) == 0);
	struct question question = {&step, step.expectations, &series, .obstacle = CODE_PASS,
				    .family = trial->family};
	struct situation now = {&step,
				&question,
				1,
				.cpus = trial->cpus ?: 1,
				.patient = !trial->impatient,
				.busy = trial->busy};
	struct habits *habits = now.evidence.habits;

	for (struct step_action action = {0}; action.kind != ACTION_FINISH;) {
		now.elapsed_s = trial->elapsed_s;
		now.left_s = (trial->timeout_s ?: INFINITY) - trial->elapsed_s;
		assert_true(now.left_s > 0 && trial->probes <= 2);
		action = sequence_next(&sequence, &now);
		if (action.kind == ACTION_PROBE || action.kind == ACTION_STALL) {
			*habits = trial->habits;
			habits->probed = true;
			habits->stalled = action.kind == ACTION_STALL;
			trial->probes++;
		} else if (action.kind == ACTION_WARM_UP || action.kind == ACTION_LAUNCH) {
			trial_launch(trial, &action, &now, &series, &launches);
		}
	}
	trial->launches = now.launches;
	finding_clear(&trial->finding);
	sequence_finding(&sequence, &now, 0, &trial->finding);
	sequence_clear(&sequence);
	step_clear(&step);
	free(series.items);
	free(launches);
	return trial->finding.code;
}

#endif
