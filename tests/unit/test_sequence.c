#include "judge/escalation.h"
#include "stepping.h"

#include <stdio.h>

static struct scenario scenario;
static uint64_t seed = 1;

/* The made-up program: a usual time, its spread, and the share of runs that take twice as long. */
static struct {
	double usual_s, spread, doubled, extra_s;
	size_t slow_until; /* so many first runs are all doubled */
	bool loaded, team;
	unsigned delayed_every; /* so many runs, one is kept waiting for a moment */
	double shared_until_s;  /* a sibling slows it by half until then */
	enum launch_mode fails_in;
} program;

static double random_normal(void)
{
	double radius = sqrt(-2 * log(random_fraction(&seed)));

	return radius * cos(2 * M_PI * random_fraction(&seed));
}

static double run_program(struct scenario *own, enum launch_mode mode, struct launch *launch)
{
	bool doubled = own->runs < program.slow_until || random_fraction(&seed) < program.doubled;
	double time_s = program.usual_s * (1 + program.spread * random_normal()) * (1 + doubled);

	double wait_s = fmin(fmax(program.shared_until_s - own->elapsed_s, 0), own->may_wait_s);

	own->core_wait_s += wait_s;
	own->elapsed_s += wait_s;
	launch->core_share = own->elapsed_s < program.shared_until_s - 1e-9 ? 0.55 : 1;
	time_s *= launch->core_share < 1 ? 1.5 : 1;
	launch->cpu_s = time_s;
	launch->delay_s = program.loaded ? time_s * (3 + 2 * random_fraction(&seed)) : 0;
	if (program.delayed_every && own->runs % program.delayed_every == 0)
		launch->delay_s = time_s * 0.15;
	launch->wall_s = time_s + launch->delay_s + program.extra_s;
	launch->voluntary_switches = program.extra_s > 0;
	launch->involuntary_switches = 20 * (launch->delay_s > 0);
	launch->foreign_s = launch->delay_s * launch->cpus;
	launch->several_tasks = program.team;
	if (mode != LAUNCH_PLAIN) {
		launch->private_s = launch->active_s = time_s;
		launch->together_s = program.team && mode != LAUNCH_PACED ? 0 : time_s;
	}
	if (mode && mode == program.fails_in)
		return NAN;
	return own->bound[0] == 'w' ? launch->wall_s
				    : time_s + (mode == LAUNCH_PLAIN ? launch->delay_s : 0);
}

#define PROGRAM(...) (program = (__typeof__(program)){__VA_ARGS__})
#define JUDGE(...)                                                                                 \
	(finding_clear(&scenario.finding),                                                         \
	 scenario = (struct scenario){run_program, .bound = __VA_ARGS__}, scenario_run(&scenario))

TEST(a_clear_pass_takes_one_round_and_a_failure_two)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01);
	assert_int_equal(JUDGE("wall < 25ms"), CODE_PASS);
	assert_true(scenario.runs == 11 && scenario.rounds == 1 && !scenario.probes);
	assert_int_equal(JUDGE("wall < 18ms"), CODE_FAIL);
	assert_true(scenario.runs == 22 && scenario.rounds == 2);
	assert_int_equal(JUDGE("wall < 18ms", "3"), CODE_FAIL);
	assert_int_equal(scenario.launches, 6);
}

TEST(after_one_failing_round_a_pass_takes_two)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01, .slow_until = 11);
	assert_int_equal(JUDGE("wall < 25ms"), CODE_PASS);
	assert_int_equal(scenario.rounds, 3);
}

TEST(on_the_bound_each_verdict_comes_once_in_a_hundred_at_most)
{
	int counts[CODE_COUNT] = {0};

	/* Trimming the worst tenth of a normal lowers its mean by 0.195 standard deviations. */
	PROGRAM(.usual_s = 0.02 / (1 - 0.195 * 0.05), .spread = 0.05);
	for (int i = 0; i < 600; i++)
		counts[JUDGE("wall < 20ms", "30..100")]++;
	PROGRAM(.usual_s = 0.02, .spread = 0.05);
	for (int i = 0; i < 600; i++)
		counts[JUDGE("median(x) < 20ms")]++;
	assert_in_range(counts[CODE_PASS], 1, 12);
	assert_in_range(counts[CODE_FAIL], 0, 12);
}

TEST(slow_one_launch_in_five_seldom_passes_however_long_a_launch_is)
{
	for (int slow = 0; slow <= 1; slow++) {
		int passes = 0;

		PROGRAM(.usual_s = 0.02, .spread = 0.005, .doubled = 0.2, .extra_s = 0.45 * slow);
		for (int i = 0; i < 600; i++)
			passes += JUDGE("x < 20.5ms", .timeout_s = 60) == CODE_PASS;
		assert_in_range(passes, 0, 6);
	}
}

TEST(a_test_that_is_far_too_slow_fails_within_its_timeout)
{
	const double lengths_s[] = {0.4, 1, 3, 9, 15, 27};

	for (size_t i = 0; i < COUNT_OF(lengths_s); i++) {
		PROGRAM(.usual_s = lengths_s[i], .spread = 0.002);
		assert_int_equal(JUDGE("wall < 10ms", .timeout_s = i ? 60 : 10), CODE_FAIL);
	}
}

TEST(long_launches_far_from_the_bound_are_few_unless_the_test_asks_for_more)
{
	PROGRAM(.usual_s = 10, .spread = 0.002);
	assert_int_equal(JUDGE("wall < 30s"), CODE_PASS);
	assert_in_range(scenario.launches, 2, 3);
	assert_int_equal(JUDGE("wall < 12s"), CODE_PASS);
	assert_int_equal(scenario.launches, 8);
	assert_int_equal(JUDGE("wall < 30s", "20"), CODE_PASS);
	assert_int_equal(scenario.launches, 20);
}

TEST(unsettled_is_inconclusive_when_the_time_is_up)
{
	PROGRAM(.usual_s = 10, .spread = 0.002);
	assert_int_equal(JUDGE("wall < 12s", .timeout_s = 60), CODE_INCONCLUSIVE);
	assert_contains(scenario.finding.remedy, "raise the timeout to");
	double timeout_s = strtod(scenario.finding.remedy + strlen("raise the timeout to"), NULL);

	assert_int_equal(JUDGE("wall < 12s", .timeout_s = timeout_s), CODE_PASS);
}

TEST(the_repeat_that_a_remedy_names_gives_a_verdict)
{
	const char *bounds[] = {"wall < 20.3ms", "p90(x) < 30ms", "p99(x) < 30ms"};
	int followed = 0, decided = 0;
	char repeat[16];

	PROGRAM(.usual_s = 0.02, .spread = 0.05);
	for (int i = 0; i < 60; i++) {
		if (JUDGE(bounds[i % 3], "10") != CODE_INCONCLUSIVE ||
		    sscanf(scenario.finding.remedy, "raise REPEAT to %15[0-9]", repeat) != 1)
			continue;
		followed++;
		decided += JUDGE(bounds[i % 3], repeat) == CODE_PASS;
	}
	assert_true(followed > 50 && decided >= followed - 4);
}

TEST(a_percentile_with_just_enough_samples_gets_the_whole_error_rate)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01);
	assert_int_equal(JUDGE("p90(x) < 30ms", "44"), CODE_PASS);
	assert_int_equal(JUDGE("p90(x) < 30ms", "43"), CODE_INCONCLUSIVE);
	assert_int_equal(scenario.rounds, 1);
}

TEST(a_large_family_fails_on_stronger_evidence)
{
	int alone = 0, among_many = 0;

	PROGRAM(.usual_s = 0.02, .spread = 0.03);
	for (int i = 0; i < 50; i++) {
		alone += JUDGE("wall < 18.8ms", "10") == CODE_FAIL;
		among_many += JUDGE("wall < 18.8ms", "10", .family = 200) == CODE_FAIL;
	}
	assert_true(alone > 30 && among_many < alone / 2);
}

TEST(under_load_a_lone_thread_stays_plain_and_its_waits_are_taken_out)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01, .loaded = true);
	assert_int_equal(JUDGE("wall < 25ms"), CODE_PASS);
	assert_true(scenario.probes == 2 && scenario.by_mode[LAUNCH_PLAIN] == 8 &&
		    scenario.launches == 8);
	assert_int_equal(JUDGE("wall < 1s"), CODE_PASS);
	assert_near(scenario.finding.corrected.value, 0.02, 0.0005);
}

TEST(under_load_a_program_that_reads_the_clock_gets_the_corrected_one)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01, .loaded = true);
	assert_int_equal(JUDGE("x < 25ms", .traits.may_have_deadline = true), CODE_PASS);
	assert_true(scenario.by_mode[LAUNCH_PLAIN] == 2 &&
		    scenario.by_mode[LAUNCH_CORRECTED] == 10);
	assert_int_equal(JUDGE("x < 1ms", .traits.may_have_deadline = true), CODE_FAIL);
	/* Under load its own spread passes for cold caches, which lowers the estimate. */
	assert_near(scenario.finding.corrected.value, 0.0195, 0.0005);
}

TEST(a_team_on_busy_cpus_is_paced_from_the_start)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01, .loaded = true, .team = true);
	assert_int_equal(JUDGE("x < 17ms", .traits.several_tasks = true, .cpus = 2, .busy = true),
			 CODE_FAIL);
	assert_true(scenario.by_mode[LAUNCH_PACED] == 20 && scenario.launches == 20);
}

TEST(a_launch_that_fails_only_when_paced_ends_the_pacing)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01, .loaded = true, .team = true,
		.fails_in = LAUNCH_PACED);
	assert_int_equal(JUDGE("x < 25ms", .traits.several_tasks = true, .cpus = 2), CODE_PASS);
	assert_int_equal(scenario.by_mode[LAUNCH_CORRECTED], 10);
	assert_int_equal(JUDGE("x < 17ms", .traits.several_tasks = true, .cpus = 2),
			 CODE_INCONCLUSIVE);
	assert_contains(scenario.finding.remedy, "when paced");
}

TEST(a_program_that_cannot_be_preloaded_is_corrected_only_without_a_deadline)
{
	struct traits sealed = {
		.bypass = BYPASS_UNLOADED, .bypass_name = "sealed", .may_have_deadline = true};

	PROGRAM(.usual_s = 0.02, .spread = 0.01, .loaded = true);
	assert_int_equal(JUDGE("wall < 25ms", .traits = sealed), CODE_INCONCLUSIVE);
	assert_contains(scenario.finding.remedy, "'sealed' cannot load");
	assert_true(scenario.finding.corrected.value > 0.07);
	assert_int_equal(scenario.rounds, 3);
	assert_int_equal(JUDGE("wall < 25ms", .traits = sealed, .impatient = true),
			 CODE_INCONCLUSIVE);
	assert_int_equal(scenario.rounds, 1);
	sealed.may_have_deadline = false;
	assert_int_equal(JUDGE("wall < 25ms", .traits = sealed), CODE_PASS);
	assert_int_equal(scenario.by_mode[LAUNCH_PLAIN], 8);
}

TEST(a_sibling_that_leaves_is_waited_for_and_one_that_stays_is_not)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01, .shared_until_s = 5);
	assert_int_equal(JUDGE("wall < 26ms"), CODE_PASS);
	assert_int_equal(scenario.rounds, 1);
	assert_int_equal(JUDGE("wall < 17ms"), CODE_FAIL);
	program.shared_until_s = INFINITY;
	assert_int_equal(JUDGE("wall < 26ms"), CODE_INCONCLUSIVE);
	assert_true(scenario.elapsed_s < CORE_WAIT_S + 1 &&
		    scenario.finding.corrected.value < 0.026);
}

TEST(a_remedy_asks_for_no_more_than_a_person_would_do)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.05);
	for (int i = 0; i < 50; i++) {
		if (JUDGE("median(x) < 20ms") != CODE_INCONCLUSIVE)
			continue;
		const char *count = strstr(scenario.finding.remedy, "REPEAT to ");

		assert_true(!count ||
			    strtod(count + strlen("REPEAT to "), NULL) <= BEARABLE_LAUNCHES);
		assert_contains(scenario.finding.remedy, "move the bound past 20.");
	}
}

TEST(a_costly_round_that_stops_early_still_meets_slow_launches)
{
	int passes = 0;

	/* Half of the launches take twice as long, which puts the mean a quarter over its bound. */
	PROGRAM(.usual_s = 0.2, .spread = 0.01, .doubled = 0.5);
	for (int i = 0; i < 500; i++)
		passes += JUDGE("wall < 231ms") == CODE_PASS;
	assert_in_range(passes, 0, 10); /* ten launches miss them as often: 11 in 1024 */
}

TEST(a_figure_without_a_bound_keeps_no_other_metric_from_its_launches)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.01, .loaded = true);
	assert_int_equal(JUDGE("x < 25ms", .traits.may_have_deadline = true, .other_count = 2,
			       .others = {{METRIC_DURATION, INFINITY}, {METRIC_EXACT, 1}}),
			 CODE_PASS);
	assert_int_equal(scenario.other_codes[1], CODE_PASS);
	assert_in_range(scenario.rounds, 2, 3);
}

TEST(a_count_near_its_bound_is_probed_when_a_few_waits_leave_it_open)
{
	PROGRAM(.usual_s = 0.02, .spread = 0.001, .delayed_every = 7);
	JUDGE("wall < 1s", .other_count = 1, .others = {{METRIC_EFFORT, 0.0205}});
	assert_true(scenario.other_codes[0] == CODE_PASS && scenario.probes == 2);
}

TEST(any_mix_of_metrics_ends_and_a_far_bound_holds)
{
	const enum metric_kind kinds[] = {METRIC_DURATION, METRIC_EFFORT, METRIC_SWITCHES,
					  METRIC_OPAQUE, METRIC_EXACT};
	const double highs[] = {INFINITY, 0.02, 10};
	const char *bounds[] = {"wall < 25ms", "x < 20ms", "x < 1s"};

#define PICK(count) ((unsigned)(random_fraction(&seed) * (count)) % (count))
	for (int i = 0; i < 600; i++) {
		struct other_metric others[MOST_OTHERS];

		for (int j = 0; j < MOST_OTHERS; j++)
			others[j] = (struct other_metric){kinds[PICK(5)], highs[PICK(3)]};
		PROGRAM(.usual_s = 0.02, .spread = 0.02, .loaded = PICK(4), .team = PICK(2),
			.fails_in = PICK(2) * PICK(3));
		enum code code = JUDGE(bounds[PICK(3)], .traits.may_have_deadline = PICK(2),
				       .traits.several_tasks = program.team, .cpus = 1 + PICK(2),
				       .busy = program.loaded && PICK(2), .impatient = PICK(2),
				       .other_count = MOST_OTHERS,
				       .others = {others[0], others[1], others[2]});

		for (int j = 0; j < MOST_OTHERS; j++)
			code = code_combine(code, scenario.other_codes[j]);
		for (int j = 0; j < MOST_OTHERS && code != CODE_FAIL; j++)
			assert_true(others[j].high < 1 || scenario.other_codes[j] == CODE_PASS);
	}
}

TEST(a_mode_measures_only_what_it_does_not_disturb)
{
	assert_true(escalation_suits(LAUNCH_PACED, METRIC_DURATION));
	assert_false(escalation_suits(LAUNCH_PACED, METRIC_SWITCHES));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_clear_pass_takes_one_round_and_a_failure_two),
		cmocka_unit_test(after_one_failing_round_a_pass_takes_two),
		cmocka_unit_test(on_the_bound_each_verdict_comes_once_in_a_hundred_at_most),
		cmocka_unit_test(slow_one_launch_in_five_seldom_passes_however_long_a_launch_is),
		cmocka_unit_test(a_test_that_is_far_too_slow_fails_within_its_timeout),
		cmocka_unit_test(
			long_launches_far_from_the_bound_are_few_unless_the_test_asks_for_more),
		cmocka_unit_test(unsettled_is_inconclusive_when_the_time_is_up),
		cmocka_unit_test(the_repeat_that_a_remedy_names_gives_a_verdict),
		cmocka_unit_test(a_percentile_with_just_enough_samples_gets_the_whole_error_rate),
		cmocka_unit_test(a_large_family_fails_on_stronger_evidence),
		cmocka_unit_test(under_load_a_lone_thread_stays_plain_and_its_waits_are_taken_out),
		cmocka_unit_test(under_load_a_program_that_reads_the_clock_gets_the_corrected_one),
		cmocka_unit_test(a_sibling_that_leaves_is_waited_for_and_one_that_stays_is_not),
		cmocka_unit_test(a_remedy_asks_for_no_more_than_a_person_would_do),
		cmocka_unit_test(a_costly_round_that_stops_early_still_meets_slow_launches),
		cmocka_unit_test(a_figure_without_a_bound_keeps_no_other_metric_from_its_launches),
		cmocka_unit_test(a_count_near_its_bound_is_probed_when_a_few_waits_leave_it_open),
		cmocka_unit_test(any_mix_of_metrics_ends_and_a_far_bound_holds),
		cmocka_unit_test(a_mode_measures_only_what_it_does_not_disturb),
		cmocka_unit_test(a_team_on_busy_cpus_is_paced_from_the_start),
		cmocka_unit_test(a_launch_that_fails_only_when_paced_ends_the_pacing),
		cmocka_unit_test(
			a_program_that_cannot_be_preloaded_is_corrected_only_without_a_deadline),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	finding_clear(&scenario.finding);
	return failed;
}
