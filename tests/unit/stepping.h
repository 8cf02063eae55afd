/* Does what the judge says, with made-up launches and no clock. */
#ifndef TESTS_STEPPING_H
#define TESTS_STEPPING_H

#include "testing.h"

#include "judge/sequence.h"

#include <stdlib.h>

/* Another metric of the same launches, whose samples are their CPU times. */
struct other_metric {
	enum metric_kind kind;
	double high; /* its bound; INFINITY for a figure that is only shown */
};

enum {
	MOST_OTHERS = 3,
};

/* Set the fields down to `timeout_s`. */
struct scenario {
	/* Fills in a launch, and returns its sample; NAN if it fails in that mode. */
	double (*launch)(struct scenario *scenario, enum launch_mode mode, struct launch *launch);
	const char *bound, *repeat;
	struct traits traits; /* that probes would find */
	struct other_metric others[MOST_OTHERS];
	unsigned other_count, cpus, family;
	bool busy, impatient;
	double timeout_s;

	size_t runs, launches, by_mode[LAUNCH_MODE_COUNT];
	unsigned rounds, probes;
	double elapsed_s, core_wait_s;
	double may_wait_s; /* for an unshared core, before the next launch */
	struct finding finding;
	enum code other_codes[MOST_OTHERS];
};

static inline void scenario_launch(struct scenario *scenario, const struct step_action *action,
				   struct situation *now, struct series *series,
				   struct launch **launches)
{
	struct launch launch = launch_unknown();

	launch.cpus = now->cpus;
	scenario->may_wait_s = action->await_core_s;
	double value = scenario->launch(scenario, action->mode, &launch);

	scenario->runs++;
	scenario->elapsed_s += now->launch_s = launch.wall_s;
	now->evidence.traits[0].refuses[action->mode] = isnan(value);
	if (isnan(value) ||
	    (action->kind == ACTION_WARM_UP && launch.wall_s < action->counts_from_s))
		return;
	scenario->by_mode[action->mode]++;
	scenario->rounds = launch.round = action->round;
	for (unsigned i = 0; i <= scenario->other_count; i++)
		*APPEND(series[i].items, series[i].count) = (struct observation){
			.launch = now->launches, .value = i ? launch.cpu_s : value};
	now->launches++;
	*APPEND(*launches, now->evidence.launch_count) = launch;
	now->evidence.launches = *launches;
}

static inline enum code scenario_run(struct scenario *scenario)
{
	struct series series[1 + MOST_OTHERS] = {
		{strncmp(scenario->bound, "wall", 4) ? METRIC_DURATION : METRIC_WALL,
		 .dimension = DIMENSION_TIME}};
	struct expectation others[MOST_OTHERS];
	struct sequence sequence = {0};
	struct launch *launches = NULL;
	struct step step;
	struct error err;

	step_init(&step);
	assert_int_equal(step_set(&step, "expect", scenario->bound, 1, &err), 0);
	assert_true(!scenario->repeat || step_set(&step, "repeat", scenario->repeat, 2, &err) == 0);
	struct question questions[1 + MOST_OTHERS] = {{&step, step.expectations, series,
						       .readiness = CODE_PASS,
						       .family = scenario->family}};

	for (unsigned i = 1; i <= scenario->other_count; i++) {
		series[i] =
			(struct series){scenario->others[i - 1].kind, .dimension = DIMENSION_TIME};
		others[i - 1] = step.expectations[0];
		others[i - 1].high = scenario->others[i - 1].high;
		questions[i] = (struct question){&step, &others[i - 1], &series[i],
						 .readiness = CODE_PASS, .family = 1};
	}
	struct situation now = {&step,
				questions,
				1 + scenario->other_count,
				.cpus = scenario->cpus ?: 1,
				.patient = !scenario->impatient,
				.busy = scenario->busy};
	struct traits *traits = now.evidence.traits;

	for (struct step_action action = {0}; action.kind != ACTION_FINISH;) {
		now.elapsed_s = scenario->elapsed_s;
		now.core_wait_s = scenario->core_wait_s;
		now.left_s = (scenario->timeout_s ?: INFINITY) - scenario->elapsed_s;
		assert_true(now.left_s > 0 && scenario->probes <= 2 && scenario->rounds < 20);
		action = sequence_next(&sequence, &now);
		if (action.kind == ACTION_PROBE || action.kind == ACTION_STALL) {
			*traits = scenario->traits;
			traits->probed = true;
			traits->stalled = action.kind == ACTION_STALL;
			scenario->probes++;
		} else if (action.kind == ACTION_WARM_UP || action.kind == ACTION_LAUNCH) {
			scenario_launch(scenario, &action, &now, series, &launches);
		}
	}
	scenario->launches = now.launches;
	for (unsigned i = scenario->other_count + 1; i--;) {
		finding_clear(&scenario->finding);
		sequence_finding(&sequence, &now, i, &scenario->finding);
		if (i)
			scenario->other_codes[i - 1] = scenario->finding.code;
	}
	for (unsigned i = 0; i <= scenario->other_count; i++)
		free(series[i].items);
	sequence_clear(&sequence);
	step_clear(&step);
	free(launches);
	return scenario->finding.code;
}

#endif
