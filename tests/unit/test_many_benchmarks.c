/* A gate of 5% over many benchmarks, on a made-up machine that is too slow to decide them all. */
#include "testing.h"

#include "judge/sequence.h"

#include <stdlib.h>

enum {
	BENCHMARKS = 200,
	TIMEOUT_S = 300,
};

#define START_S 0.04
#define BENCHMARK_S 0.0016

struct comparison {
	double slowdown; /* of the last benchmark */
	struct step step;
	struct series series[BENCHMARKS];
	struct question questions[BENCHMARKS];
	struct launch *launches;
	struct sequence sequence;
	struct situation now;
};

static uint64_t seed = 1;

/* A sibling slows half of the samples by two thirds. */
static void launch_side(struct comparison *run, const struct step_action *action, bool baseline)
{
	struct situation *now = &run->now;
	struct launch launch = launch_unknown();

	launch.round = action->round;
	launch.baseline = baseline;
	launch.cpus = 1;
	launch.wall_s = START_S;
	for (size_t i = 0; i < BENCHMARKS; i++) {
		struct series *series = &run->series[i];
		double value_s = 1e-4 * (1 + 0.1 * random_fraction(&seed)) *
				 (random_fraction(&seed) < 0.5 ? 1.65 : 1) *
				 (i == BENCHMARKS - 1 && !baseline ? 1 + run->slowdown : 1);

		if (!sequence_needs(&run->sequence, now, i))
			continue;
		launch.wall_s += BENCHMARK_S;
		*APPEND(series->items, series->count) = (struct observation){
			.launch = (uint32_t)now->evidence.launch_count, .value = value_s};
	}
	launch.cpu_s = launch.wall_s;
	launch.delay_s = launch.foreign_s = 0;
	*APPEND(run->launches, now->evidence.launch_count) = launch;
	now->evidence.launches = run->launches;
	now->elapsed_s += launch.wall_s;
	now->left_s -= launch.wall_s;
	now->launch_s = 2 * launch.wall_s;
}

static bool ends_red(double slowdown)
{
	struct comparison *run = xcalloc(1, sizeof(*run));
	struct error err;
	bool is_red = false;

	run->slowdown = slowdown;
	step_init(&run->step);
	run->step.gate.on = true;
	assert_int_equal(step_set(&run->step, "baseline", "old", 1, &err), 0);
	assert_int_equal(step_set(&run->step, "expect", "x <= 1.05 x baseline", 2, &err), 0);
	for (size_t i = 0; i < BENCHMARKS; i++) {
		run->series[i] = (struct series){METRIC_DURATION, .dimension = DIMENSION_TIME};
		run->questions[i] =
			(struct question){&run->step, run->step.expectations, &run->series[i],
					  .readiness = CODE_PASS, .family = BENCHMARKS};
	}
	run->now = (struct situation){&run->step,     run->questions,      BENCHMARKS,
				      .cpus = 1,      .left_s = TIMEOUT_S, .can_leave_out = true,
				      .patient = true};
	for (struct step_action action = {0}; action.kind != ACTION_FINISH;) {
		action = sequence_next(&run->sequence, &run->now);
		assert_true(run->now.left_s > 0 && action.kind != ACTION_PROBE);
		if (action.kind != ACTION_LAUNCH)
			continue;
		launch_side(run, &action, action.baseline_first);
		launch_side(run, &action, !action.baseline_first);
		run->now.launches++;
	}
	for (size_t i = 0; i < BENCHMARKS; i++) {
		struct finding finding = {0};

		sequence_finding(&run->sequence, &run->now, i, &finding);
		is_red |= finding.code == CODE_FAIL ||
			  (finding.code != CODE_PASS && finding.corrected.value > 1.05);
		finding_clear(&finding);
		free(run->series[i].items);
	}
	sequence_clear(&run->sequence);
	step_clear(&run->step);
	free(run->launches);
	free(run);
	return is_red;
}

static int count_red(double slowdown, int runs)
{
	int reds = 0;

	while (runs--)
		reds += ends_red(slowdown);
	return reds;
}

TEST(no_estimate_is_left_red_by_chance_when_the_time_runs_out)
{
	assert_in_range(count_red(0, 10), 0, 1);
}

TEST(one_slow_benchmark_among_them_is_red)
{
	assert_int_equal(count_red(0.15, 5), 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_estimate_is_left_red_by_chance_when_the_time_runs_out),
		cmocka_unit_test(one_slow_benchmark_among_them_is_red),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
