#include "testing.h"

#include "judge/verdict.h"
#include "judge/wording.h"

enum {
	LAUNCH_ROOM = 60,
	READINGS = 30,
};

enum knowledge {
	UNPROBED,
	NO_DEADLINE_SEEN,
	DEADLINE,
};

/* An invented round. Times are given in milliseconds. */
static struct launch launches[LAUNCH_ROOM];
static struct observation items[LAUNCH_ROOM * READINGS];
static struct series series;
static struct evidence evidence;
static struct finding finding;
static struct verdict verdict;

static void begin(enum metric_kind kind, enum knowledge knowledge)
{
	struct traits traits = {.probed = knowledge,
				.stalled = knowledge,
				.may_have_deadline = knowledge == DEADLINE};

	series = (struct series){kind, DIMENSION_TIME, items, 0};
	evidence = (struct evidence){.launches = launches, .round = 1, .traits = {traits, traits}};
}

static struct observation *observe(double ms)
{
	items[series.count] =
		(struct observation){.launch = evidence.launch_count - 1, .value = ms / 1e3};
	return &items[series.count++];
}

/* One thread on one CPU, asleep for whatever part of `wall` it neither ran nor waited. */
static struct launch *add_launch(double wall, double cpu, double delay)
{
	struct launch *launch = &launches[evidence.launch_count++];

	*launch = launch_unknown();
	launch->round = launch->cpus = 1;
	launch->wall_s = wall / 1e3;
	launch->cpu_s = cpu / 1e3;
	launch->delay_s = launch->foreign_s = delay / 1e3;
	launch->voluntary_switches = wall - cpu - delay > 0.01;
	launch->involuntary_switches = ceil(delay / 16);
	if (series.kind == METRIC_WALL)
		observe(wall);
	return launch;
}

static enum code judge_with(const char *bound, const char *trim)
{
	struct step step;
	struct error err;

	step_init(&step);
	assert_int_equal(step_set(&step, "expect", bound, 1, &err), 0);
	assert_int_equal(step_set(&step, "trim", trim, 2, &err), 0);
	assert_int_equal(step_set(&step, "repeat", "5..10", 3, &err), 0);
	finding_clear(&finding);
	struct question question = {&step, step.expectations, &series, .family = 1};

	verdict = verdict_reach(&question, &evidence, 0.01, &finding);
	wording_explain(
		&finding, &question, &evidence,
		&(struct grounds){.verdict = verdict, .fails = 2 * (verdict.code == CODE_FAIL)});
	step_clear(&step);
	return finding.code;
}

static enum code judge(const char *bound)
{
	return judge_with(bound, "worst 10%");
}

static bool has_note(const char *part)
{
	for (size_t i = 0; i < finding.notes.count; i++)
		if (strstr(finding.notes.items[i], part))
			return true;
	return false;
}

static void add_loaded_work(enum knowledge knowledge)
{
	begin(METRIC_WALL, knowledge);
	for (int i = 0; i < 10; i++)
		add_launch(20 + 60 + 4 * i, 20, 60 + 4 * i);
}

TEST(a_verdict_needs_the_whole_interval_on_one_side)
{
	begin(METRIC_WALL, UNPROBED);
	for (int i = 0; i < 10; i++)
		add_launch(19 + 0.2 * i, 19 + 0.2 * i, 0);
	assert_int_equal(judge("wall < 21ms"), CODE_PASS);
	assert_int_equal(judge("wall == 20ms +- 5%"), CODE_PASS);
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
	assert_int_equal(judge("wall > 21ms"), CODE_FAIL);
	assert_int_equal(judge("wall < 20ms"), CODE_INCONCLUSIVE);
	assert_int_equal(verdict.doubt, DOUBT_SPREAD);
	assert_int_equal(judge("p90(wall) < 30ms"), CODE_INCONCLUSIVE);
	assert_int_equal(verdict.doubt, DOUBT_TOO_FEW);
}

TEST(waits_are_subtracted_from_a_program_that_ignores_the_clock)
{
	add_loaded_work(NO_DEADLINE_SEEN);
	assert_int_equal(judge("wall < 21ms"), CODE_PASS);
	assert_true(has_note("rests on subtracting"));
	assert_near(finding.corrected.value, 0.020, 1e-7);
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
	assert_int_equal(judge("wall > 21ms"), CODE_FAIL);
	evidence.no_correction = true;
	assert_int_equal(judge("wall < 21ms"), CODE_INCONCLUSIVE);
	assert_contains(finding.remedy, "--no-noise-correction");
	assert_near(finding.corrected.value, finding.raw.value, 1e-7);
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
}

TEST(waits_excuse_a_program_with_a_deadline_but_never_pass_it)
{
	add_loaded_work(DEADLINE);
	assert_int_equal(judge("wall < 70ms"), CODE_INCONCLUSIVE);
	evidence.traits[0].bypass = BYPASS_GO;
	strcpy(evidence.traits[0].bypass_name, "server");
	judge("wall < 70ms");
	assert_contains(finding.remedy, "'server' is a Go program");
	evidence.no_record = "the kernel keeps no record; build it with one";
	assert_int_equal(judge("wall < 70ms"), CODE_INCONCLUSIVE);
	assert_string_equal(finding.remedy, evidence.no_record);
	assert_int_equal(judge("wall > 21ms"), CODE_INCONCLUSIVE);
}

TEST(steal_excuses_a_late_sleep_and_is_named_as_the_cause)
{
	begin(METRIC_WALL, NO_DEADLINE_SEEN);
	for (int i = 0; i < 10; i++)
		add_launch(25, 1, 0);
	assert_int_equal(judge("wall < 22ms"), CODE_FAIL);
	for (int i = 0; i < 10; i += 2)
		launches[i].steal_s = 0.010;
	assert_int_equal(judge("wall < 22ms"), CODE_INCONCLUSIVE);
	assert_contains(finding.cause, "the hypervisor took 20% of the time");
}

TEST(a_private_clock_decides_for_a_program_with_a_deadline)
{
	add_loaded_work(DEADLINE);
	for (int i = 0; i < 10; i++) {
		launches[i].private_s = 0.030;
		launches[i].tracing_s = 0.002;
	}
	assert_int_equal(judge("wall < 31ms"), CODE_PASS);
	assert_int_equal(judge("wall < 29ms"), CODE_INCONCLUSIVE);
	assert_int_equal(judge("wall < 27ms"), CODE_FAIL);
}

TEST(threads_that_crowd_each_other_have_no_excuse)
{
	begin(METRIC_WALL, NO_DEADLINE_SEEN);
	for (int i = 0; i < 10; i++) {
		struct launch *launch = add_launch(20, 20, 15);

		launch->several_tasks = true;
		launch->foreign_s = 0;
	}
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
}

static void add_corrected(double private, double doubt, double outside)
{
	struct launch *launch = add_launch(400, 2 * private, 300);

	launch->cpus = 2;
	launch->several_tasks = true;
	launch->foreign_s = 0.75;
	launch->private_s = private / 1e3;
	launch->asleep_s = launch->outside_s = outside / 1e3;
	launch->active_s = (private - outside) / 1e3;
	launch->together_s = launch->active_s - doubt / 1e3;
}

TEST(a_team_under_load_is_judged_only_on_the_corrected_clock)
{
	begin(METRIC_WALL, NO_DEADLINE_SEEN);
	for (int i = 0; i < 10; i++) {
		add_corrected(22, 3, 0);
		launches[i].private_s = launches[i].asleep_s = launches[i].outside_s = NAN;
		launches[i].active_s = NAN;
	}
	assert_int_equal(judge("wall < 25ms"), CODE_INCONCLUSIVE);
	assert_true(verdict.doubt == DOUBT_NOISE && verdict.noise == NOISE_WAITS);
	begin(METRIC_WALL, NO_DEADLINE_SEEN);
	for (int i = 0; i < 10; i++)
		add_corrected(22, 3, 0);
	assert_int_equal(judge("wall < 25ms"), CODE_PASS);
	assert_near(finding.corrected.value, 0.0205, 1e-6);
	assert_int_equal(judge("wall < 20ms"), CODE_INCONCLUSIVE);
	assert_int_equal(judge("wall < 18ms"), CODE_FAIL);
}

TEST(what_a_program_read_on_the_corrected_clock_bears_only_its_doubt)
{
	begin(METRIC_DURATION, DEADLINE);
	for (int i = 0; i < 10; i++) {
		add_corrected(30, 1, 0);
		observe(25 + i * 1e-3);
	}
	assert_int_equal(judge("x < 25.1ms"), CODE_PASS);
	assert_true(finding.rests_on_correction);
	assert_int_equal(judge("x < 24.5ms"), CODE_INCONCLUSIVE);
	assert_int_equal(judge("x < 23.9ms"), CODE_FAIL);
}

TEST(waiting_for_another_program_is_a_doubt_only_under_load)
{
	begin(METRIC_WALL, NO_DEADLINE_SEEN);
	for (int i = 0; i < 10; i++)
		add_corrected(50, 0, 45);
	assert_int_equal(judge("wall < 18ms"), CODE_INCONCLUSIVE);
	assert_contains(finding.cause, "waits for a disk or another program");
	for (int i = 0; i < 10; i++)
		launches[i].foreign_s = 0;
	assert_int_equal(judge("wall < 18ms"), CODE_FAIL);
}

TEST(a_shared_core_discounts_running_but_not_sleep)
{
	begin(METRIC_WALL, NO_DEADLINE_SEEN);
	for (int i = 0; i < 10; i++)
		add_launch(90, 30, 0)->core_share = 0.6;
	assert_int_equal(judge("wall < 79ms"), CODE_INCONCLUSIVE);
	assert_contains(finding.cause, "shared its core");
	assert_near(finding.corrected.value, 0.086, 1e-4);
	assert_int_equal(judge("wall < 77ms"), CODE_FAIL);
}

TEST(launches_on_a_core_of_their_own_settle_what_a_sibling_left_open)
{
	begin(METRIC_WALL, NO_DEADLINE_SEEN);
	for (int i = 0; i < 40; i++)
		add_launch(i % 4 ? 30 : 20, i % 4 ? 30 : 20, 0)->core_share = i % 4 ? 0.55 : 1;
	assert_int_equal(judge("wall < 24ms"), CODE_PASS);
	assert_true(has_note("30 launches were dropped"));
	assert_int_equal(finding.samples[1].fate, FATE_LEFT_OUT);
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
	assert_near(finding.corrected.value, 0.020, 1e-6);
}

TEST(cold_caches_excuse_only_a_program_whose_cpu_time_varies_under_load)
{
	for (int loaded = 0; loaded <= 1; loaded++) {
		begin(METRIC_WALL, NO_DEADLINE_SEEN);
		for (int i = 0; i < 40; i++)
			add_launch(22 + i % 7 + 100 * loaded, 22 + i % 7, 100 * loaded);
		assert_int_equal(judge("wall < 22ms"), loaded ? CODE_INCONCLUSIVE : CODE_FAIL);
	}
	assert_contains(finding.cause, "shared its caches");
	assert_int_equal(judge("wall < 18ms"), CODE_FAIL);
}

TEST(slow_processes_count_against_a_one_sided_bound)
{
	begin(METRIC_DURATION, UNPROBED);
	for (int i = 0; i < 40; i++) {
		add_launch(500, 500, 0);
		for (int reading = 0; reading < 5; reading++)
			observe((i % 4 ? 3 : 30) + i * 1e-4);
	}
	assert_int_equal(judge("x < 4ms"), CODE_FAIL);
}

TEST(a_rate_under_load_may_have_been_higher)
{
	begin(METRIC_OPAQUE, DEADLINE);
	series.dimension = DIMENSION_COUNT;
	for (int i = 0; i < 10; i++) {
		add_launch(40, 20, 20);
		observe(100e3 + i);
	}
	assert_int_equal(judge("x > 90"), CODE_PASS);
	assert_int_equal(judge("x > 300"), CODE_INCONCLUSIVE);
	assert_int_equal(judge("x > 500"), CODE_FAIL);
}

TEST(only_a_program_that_spins_uses_less_cpu_time_under_load)
{
	begin(METRIC_EFFORT, DEADLINE);
	for (int i = 0; i < 10; i++) {
		add_launch(40, 10, 30);
		observe(10 + i * 1e-3);
	}
	assert_int_equal(judge("cpu < 20ms"), CODE_PASS);
	evidence.traits[0].spins = true;
	assert_int_equal(judge("cpu < 20ms"), CODE_INCONCLUSIVE);
}

TEST(a_time_that_is_too_short_is_never_trimmed)
{
	begin(METRIC_WALL, UNPROBED);
	for (int i = 0; i < 30; i++)
		add_launch(i % 14 == 4 ? 1 : 10.1, 1, 0);
	assert_int_not_equal(judge("wall >= 10ms"), CODE_PASS);
	assert_int_not_equal(judge("wall == 10ms +- 2%"), CODE_PASS);
	assert_int_equal(judge_with("wall >= 10ms", "low 10%"), CODE_PASS);
	assert_true(has_note("2 dropped samples came too early"));
}

TEST(a_failure_names_the_one_cpu_only_where_threads_queued_for_it)
{
	add_loaded_work(NO_DEADLINE_SEEN);
	assert_int_equal(judge("wall < 10ms"), CODE_FAIL);
	assert_null(finding.remedy);
	begin(METRIC_WALL, UNPROBED);
	for (int i = 0; i < 10; i++) {
		struct launch *launch = add_launch(20, 20, 0);

		launch->several_tasks = launch->crowded = true;
	}
	assert_int_equal(judge("wall < 12ms"), CODE_FAIL);
	assert_contains(finding.remedy, "CPUS:");
}

TEST(a_team_that_waits_beside_an_idle_cpu_has_an_excuse_and_a_crowded_one_has_none)
{
	const double cpu_times[] = {51, 63.5};

	for (int crowded = 0; crowded <= 1; crowded++) {
		begin(METRIC_WALL, NO_DEADLINE_SEEN);
		for (int i = 0; i < 10; i++) {
			struct launch *launch = add_launch(32, cpu_times[crowded], 4);

			launch->several_tasks = true;
			launch->cpus = 2;
			launch->foreign_s = 0;
		}
		assert_int_equal(judge("wall < 23ms"), crowded ? CODE_FAIL : CODE_INCONCLUSIVE);
	}
}

TEST(a_region_is_corrected_by_its_own_delay)
{
	begin(METRIC_DURATION, NO_DEADLINE_SEEN);
	for (int i = 0; i < 10; i++) {
		add_launch(100, 2, 50);
		observe(13 + i)->region = (struct region){1, 0, (float)(3 + i) / 1e3F, 1, 0};
	}
	assert_int_equal(judge("x == 10ms +- 1%"), CODE_PASS);
	assert_int_equal(judge("x < 9ms"), CODE_FAIL);
}

TEST(over_half_invalid_gives_no_verdict)
{
	add_loaded_work(NO_DEADLINE_SEEN);
	for (int i = 0; i < 5; i++)
		items[i].invalid = true;
	assert_int_equal(judge("wall < 1s"), CODE_PASS);
	items[5].invalid = true;
	assert_int_equal(judge("wall < 1s"), CODE_INCONCLUSIVE);
	assert_contains(finding.cause, "6 of 10");
	assert_false(finding.measured);
}

static void add_doubled_processes(int count, int period, int phase)
{
	begin(METRIC_EXACT, UNPROBED);
	for (int i = 0; i < count; i++) {
		add_launch(5, 5, 0);
		for (int reading = 0; reading < READINGS; reading++)
			observe((i % period == phase ? 6 : 3) + reading * 1e-4);
	}
}

TEST(a_few_doubled_processes_are_named_and_dropped)
{
	for (int period = 7; period <= 20; period++) {
		for (int phase = 0; phase < period; phase += 3) {
			add_doubled_processes(35, period, phase);
			assert_int_equal(judge("x == 3ms +- 3%"), CODE_PASS);
			assert_true(has_note("second cluster"));
			assert_int_not_equal(judge_with("x == 3ms +- 3%", "none"), CODE_PASS);
			assert_int_equal(judge("x == 6ms +- 3%"), CODE_FAIL);
		}
	}
}

TEST(half_of_the_processes_doubled_never_pass)
{
	for (int count = 10; count <= LAUNCH_ROOM; count++) {
		add_doubled_processes(count, 2, count % 2);
		assert_int_not_equal(judge("x == 3ms +- 3%"), CODE_PASS);
		assert_int_not_equal(judge("x == 6ms +- 3%"), CODE_PASS);
	}
}

TEST(a_bound_near_the_resolution_or_the_cost_of_a_process_gets_a_note)
{
	begin(METRIC_DURATION, UNPROBED);
	for (int i = 0; i < 12; i++) {
		add_launch(40, 40, 0);
		observe(i % 3 ? 15.6 : 31.2);
	}
	judge("x < 20ms");
	assert_true(has_note("step by 15.6 ms"));
	judge("x < 1s");
	assert_false(has_note("resolution"));
	for (int i = 0; i < 12; i++)
		items[i].value = i ? 0.0101 : 0.0173;
	judge_with("x < 20ms", "none");
	assert_false(has_note("resolution"));
	add_loaded_work(NO_DEADLINE_SEEN);
	judge("wall < 1ms");
	assert_true(has_note("cost of starting a process"));
}

/* Work, sleep or a spin of 20 ms, under load that is steady, comes in bursts or is absent. */
static void simulate(uint64_t *seed, bool baseline, double truth)
{
	uint32_t kind = random_below(seed, baseline ? 2 : 3), load = random_below(seed, 3);
	enum knowledge known = kind == 2 ? DEADLINE : NO_DEADLINE_SEEN;
	uint32_t count = 2 * (10 + random_below(seed, 20));

	begin(METRIC_WALL, random_below(seed, 4) ? known : UNPROBED);
	for (uint32_t i = 0; i < count; i++) {
		bool is_baseline = baseline && (i + 1) / 2 % 2;
		double own = (is_baseline ? 20 : truth) * (0.99 + 0.02 * random_fraction(seed));
		double wait = random_below(seed, 2) < load ? 80 * random_fraction(seed) : 0;
		double cpu = kind == 0 ? own : kind == 1 ? 1 : own / (1 + wait / 20);

		if (kind == 2)
			add_launch(own + wait / 5, cpu, own + wait / 5 - cpu);
		else
			add_launch(own + wait, cpu, wait)->baseline = is_baseline;
	}
}

TEST(no_load_makes_a_verdict_wrong)
{
	int passed = 0, failed = 0;
	uint64_t seed = 3;

	for (int trial = 0; trial < 1000; trial++) {
		simulate(&seed, false, 20);
		assert_int_not_equal(judge("wall < 21ms"), CODE_FAIL);
		passed += finding.code == CODE_PASS;
		assert_int_not_equal(judge("wall > 19ms"), CODE_FAIL);
		assert_int_not_equal(judge("wall > 21ms"), CODE_PASS);
		assert_int_not_equal(judge("wall < 19ms"), CODE_PASS);
		failed += finding.code == CODE_FAIL;
		assert_true(finding.corrected.low < 0.0202 && finding.corrected.high > 0.0198);
	}
	assert_in_range(failed, 700, 1000);
	assert_in_range(passed, 500, 1000);
}

TEST(no_load_makes_a_comparison_wrong)
{
	int found = 0;
	uint64_t seed = 4;

	for (int trial = 0; trial < 500; trial++) {
		simulate(&seed, true, 20);
		assert_int_not_equal(judge("wall <= 1.05 x baseline"), CODE_FAIL);
		simulate(&seed, true, 22);
		assert_int_not_equal(judge("wall <= 1.05 x baseline"), CODE_PASS);
		found += finding.code == CODE_FAIL;
	}
	assert_true(found > 375);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_verdict_needs_the_whole_interval_on_one_side),
		cmocka_unit_test(waits_are_subtracted_from_a_program_that_ignores_the_clock),
		cmocka_unit_test(waits_excuse_a_program_with_a_deadline_but_never_pass_it),
		cmocka_unit_test(steal_excuses_a_late_sleep_and_is_named_as_the_cause),
		cmocka_unit_test(a_private_clock_decides_for_a_program_with_a_deadline),
		cmocka_unit_test(threads_that_crowd_each_other_have_no_excuse),
		cmocka_unit_test(a_team_under_load_is_judged_only_on_the_corrected_clock),
		cmocka_unit_test(what_a_program_read_on_the_corrected_clock_bears_only_its_doubt),
		cmocka_unit_test(waiting_for_another_program_is_a_doubt_only_under_load),
		cmocka_unit_test(a_shared_core_discounts_running_but_not_sleep),
		cmocka_unit_test(launches_on_a_core_of_their_own_settle_what_a_sibling_left_open),
		cmocka_unit_test(
			cold_caches_excuse_only_a_program_whose_cpu_time_varies_under_load),
		cmocka_unit_test(slow_processes_count_against_a_one_sided_bound),
		cmocka_unit_test(a_rate_under_load_may_have_been_higher),
		cmocka_unit_test(only_a_program_that_spins_uses_less_cpu_time_under_load),
		cmocka_unit_test(a_time_that_is_too_short_is_never_trimmed),
		cmocka_unit_test(a_failure_names_the_one_cpu_only_where_threads_queued_for_it),
		cmocka_unit_test(
			a_team_that_waits_beside_an_idle_cpu_has_an_excuse_and_a_crowded_one_has_none),
		cmocka_unit_test(a_region_is_corrected_by_its_own_delay),
		cmocka_unit_test(over_half_invalid_gives_no_verdict),
		cmocka_unit_test(a_few_doubled_processes_are_named_and_dropped),
		cmocka_unit_test(half_of_the_processes_doubled_never_pass),
		cmocka_unit_test(a_bound_near_the_resolution_or_the_cost_of_a_process_gets_a_note),
		cmocka_unit_test(no_load_makes_a_verdict_wrong),
		cmocka_unit_test(no_load_makes_a_comparison_wrong),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	finding_clear(&finding);
	return failed;
}
