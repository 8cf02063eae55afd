#include "testing.h"

#include "judge/verdict.h"

enum {
	LAUNCH_ROOM = 60,
	READINGS = 30,
};

/* An invented round. Times are given in milliseconds. */
static struct launch launches[LAUNCH_ROOM];
static struct observation items[LAUNCH_ROOM * READINGS];
static struct series series;
static struct evidence evidence;
static struct finding finding;
static struct verdict verdict;

static void begin(enum metric_kind kind, enum clock_use clock_use)
{
	series = (struct series){kind, DIMENSION_TIME, items, 0};
	evidence = (struct evidence){
		.launches = launches, .round = 1, .clock_use = {clock_use, clock_use}};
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

static enum code judge_with(const char *claim, const char *trim)
{
	struct step step;
	struct error err;

	step_init(&step);
	assert_int_equal(step_set(&step, "expect", claim, 1, &err), 0);
	assert_int_equal(step_set(&step, "trim", trim, 2, &err), 0);
	finding_clear(&finding);
	verdict = verdict_reach(&finding, &(struct question){&step, step.expectations, &series},
				&evidence);
	step_clear(&step);
	return finding.code;
}

static enum code judge(const char *claim)
{
	return judge_with(claim, "worst 10%");
}

static bool has_note(const char *part)
{
	for (size_t i = 0; i < finding.notes.count; i++)
		if (strstr(finding.notes.items[i], part))
			return true;
	return false;
}

static void add_loaded_work(enum clock_use clock_use)
{
	begin(METRIC_WALL, clock_use);
	for (int i = 0; i < 10; i++)
		add_launch(20 + 60 + 4 * i, 20, 60 + 4 * i);
}

TEST(a_verdict_needs_the_whole_interval_on_one_side)
{
	begin(METRIC_WALL, CLOCK_USE_UNKNOWN);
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
	add_loaded_work(CLOCK_USE_NONE);
	assert_int_equal(judge("wall < 21ms"), CODE_PASS);
	assert_true(has_note("rests on subtracting"));
	assert_near(finding.corrected.value, 0.020, 1e-9);
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
	assert_int_equal(judge("wall > 21ms"), CODE_FAIL);
	evidence.no_correction = true;
	assert_int_equal(judge("wall < 21ms"), CODE_INCONCLUSIVE);
	assert_contains(finding.remedy, "--no-noise-correction");
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
}

TEST(waits_excuse_a_program_with_a_deadline_but_never_pass_it)
{
	add_loaded_work(CLOCK_USE_DEADLINE);
	assert_int_equal(judge("wall < 70ms"), CODE_INCONCLUSIVE);
	assert_contains(finding.remedy, "watches the clock");
	evidence.obstacle = "ptrace is refused; allow it";
	assert_int_equal(judge("wall < 70ms"), CODE_INCONCLUSIVE);
	assert_string_equal(finding.remedy, evidence.obstacle);
	assert_int_equal(judge("wall > 21ms"), CODE_INCONCLUSIVE);
}

TEST(steal_excuses_a_late_sleep_and_is_named_as_the_cause)
{
	begin(METRIC_WALL, CLOCK_USE_NONE);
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
	add_loaded_work(CLOCK_USE_DEADLINE);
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
	begin(METRIC_WALL, CLOCK_USE_NONE);
	for (int i = 0; i < 10; i++) {
		struct launch *launch = add_launch(20, 20, 15);

		launch->several_tasks = true;
		launch->foreign_s = 0;
	}
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
}

TEST(a_spinning_team_under_load_is_judged_only_when_paced)
{
	begin(METRIC_WALL, CLOCK_USE_NONE);
	for (int i = 0; i < 10; i++) {
		struct launch *launch = add_launch(500 + i, 200, 400);

		launch->several_tasks = true;
		launch->cpus = 2;
		launch->foreign_s = 0.8;
	}
	assert_int_equal(judge("wall < 25ms"), CODE_INCONCLUSIVE);
	assert_int_equal(verdict.doubt, DOUBT_INTERFERENCE);
	for (int i = 0; i < 10; i++) {
		launches[i].paced = true;
		launches[i].together_s = 0.019;
		launches[i].active_s = 0.022;
		launches[i].cpu_s = 0.042;
	}
	assert_int_equal(judge("wall < 25ms"), CODE_PASS);
	assert_int_equal(judge("wall < 20ms"), CODE_INCONCLUSIVE);
	assert_int_equal(judge("wall < 18ms"), CODE_FAIL);
	/* Whatever the turns showed, two CPUs need 30 ms for 60 ms of CPU time. */
	for (int i = 0; i < 10; i++)
		launches[i].cpu_s = 0.060;
	assert_int_equal(judge("wall < 25ms"), CODE_INCONCLUSIVE);
}

TEST(steal_during_its_turns_excuses_a_paced_team)
{
	begin(METRIC_WALL, CLOCK_USE_NONE);
	for (int i = 0; i < 10; i++) {
		struct launch *launch = add_launch(300 + i, 80, 20);

		launch->several_tasks = launch->paced = true;
		launch->cpus = 2;
		launch->together_s = 0.090;
		launch->active_s = 0.110;
	}
	assert_int_equal(judge("wall < 23ms"), CODE_FAIL);
	for (int i = 0; i < 10; i++)
		launches[i].steal_s = 0.300;
	assert_int_equal(judge("wall < 23ms"), CODE_INCONCLUSIVE);
}

/* Paced launches of a team that gets `worth` of its work done while a thread waits. Every third
 * launch is `longer` times as long. */
static void add_paced_launches(uint64_t *seed, double truth, double worth, double longer)
{
	begin(METRIC_WALL, CLOCK_USE_NONE);
	for (int i = 0; i < 12; i++) {
		double own = truth * (i % 3 ? 1 : longer) * (1 + 0.02 * random_fraction(seed));
		double partial = own * 0.4 * random_fraction(seed);
		struct launch *launch = add_launch(400, 0, 0);

		launch->several_tasks = launch->paced = true;
		launch->cpus = 2;
		launch->together_s = (own - worth * partial) / 1e3;
		launch->active_s = launch->together_s + partial / 1e3;
		launch->cpu_s = launch->together_s + launch->active_s;
	}
}

TEST(turns_that_a_thread_missed_count_for_what_they_can_be_worth)
{
	uint64_t seed = 5;
	int passes = 0;

	for (int i = 0; i < 300; i++) {
		add_paced_launches(&seed, 20, 0, 1);
		passes += judge("wall < 23ms") == CODE_PASS;
		add_paced_launches(&seed, 20, random_fraction(&seed), 1);
		assert_int_not_equal(judge("wall < 19.8ms"), CODE_PASS);
		add_paced_launches(&seed, 20, random_fraction(&seed), 2);
		assert_int_not_equal(judge("wall < 25ms"), CODE_PASS);
	}
	assert_in_range(passes, 285, 300);
}

TEST(a_busy_sibling_prevents_a_failure_until_some_launches_had_their_core)
{
	begin(METRIC_WALL, CLOCK_USE_NONE);
	for (int i = 0; i < 20; i++) {
		struct launch *launch = add_launch(30, 30, 0);

		launch->core_share = 0.6;
		launch->own_cores = 0;
	}
	assert_int_equal(judge("wall < 23ms"), CODE_INCONCLUSIVE);
	assert_contains(finding.remedy, "BASELINE");
	assert_int_equal(judge("wall < 17ms"), CODE_FAIL);
	for (int i = 0; i < 5; i++)
		add_launch(20, 20, 0)->own_cores = 1;
	assert_int_equal(judge("wall < 23ms"), CODE_PASS);
	assert_true(has_note("5 of 25 processes"));
	assert_int_equal(judge("wall < 19ms"), CODE_INCONCLUSIVE);
	for (int i = 20; i < 25; i++)
		launches[i].watched = true;
	assert_int_equal(judge("wall < 19ms"), CODE_FAIL);
}

TEST(beside_memory_traffic_launches_that_seem_free_of_it_give_no_failure)
{
	begin(METRIC_WALL, CLOCK_USE_NONE);
	for (int i = 0; i < 20; i++) {
		struct launch *launch = add_launch(22, 22, 0);

		launch->watched = true;
		launch->cache_share = i < 16 ? 1 : 0.3;
	}
	assert_int_equal(judge("wall < 20ms"), CODE_FAIL);
	for (int i = 6; i < 16; i++)
		launches[i].cache_share = 0.7;
	assert_int_equal(judge("wall < 20ms"), CODE_INCONCLUSIVE);
}

TEST(a_large_program_that_once_met_its_bound_fails_only_by_a_wide_margin)
{
	begin(METRIC_WALL, CLOCK_USE_NONE);
	add_launch(9, 9, 0)->round = 0;
	for (int i = 0; i < 10; i++)
		add_launch(22, 22, 0);
	assert_int_equal(judge("wall < 20ms"), CODE_FAIL);
	evidence.large = true;
	assert_int_equal(judge("wall < 20ms"), CODE_INCONCLUSIVE);
	assert_int_equal(verdict.doubt, DOUBT_SHARED_MEMORY);
	assert_int_equal(judge("wall < 10ms"), CODE_FAIL);
	assert_int_equal(judge("wall > 30ms"), CODE_FAIL);
	items[0].value = 0.0205;
	assert_int_equal(judge("wall < 20ms"), CODE_FAIL);
	assert_int_equal(judge("wall < 15ms"), CODE_FAIL);
	/* It misses this bound too, but shows that the others were slowed. */
	items[0].value = 0.016;
	assert_int_equal(judge("wall < 15ms"), CODE_INCONCLUSIVE);
}

TEST(a_team_that_waits_beside_an_idle_cpu_has_an_excuse_and_a_crowded_one_has_none)
{
	const double cpu_times[] = {51, 63.5};

	for (int crowded = 0; crowded <= 1; crowded++) {
		begin(METRIC_WALL, CLOCK_USE_NONE);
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
	begin(METRIC_DURATION, CLOCK_USE_NONE);
	for (int i = 0; i < 10; i++) {
		add_launch(100, 2, 50);
		observe(13 + i)->region = (struct region){1, 0, (float)(3 + i) / 1e3F, 1, 0};
	}
	assert_int_equal(judge("x == 10ms +- 1%"), CODE_PASS);
	assert_int_equal(judge("x < 9ms"), CODE_FAIL);
}

TEST(over_half_invalid_gives_no_verdict)
{
	add_loaded_work(CLOCK_USE_NONE);
	for (int i = 0; i < 5; i++)
		items[i].invalid = true;
	assert_int_equal(judge("wall < 1s"), CODE_PASS);
	items[5].invalid = true;
	assert_int_equal(judge("wall < 1s"), CODE_INCONCLUSIVE);
	assert_contains(finding.cause, "6 of 10");
}

static void add_doubled_processes(int count, int period, int phase)
{
	begin(METRIC_EXACT, CLOCK_USE_UNKNOWN);
	for (int i = 0; i < count; i++) {
		add_launch(5, 5, 0);
		for (int reading = 0; reading < READINGS; reading++)
			observe((i % period == phase ? 6 : 3) + reading * 1e-4);
	}
}

TEST(a_few_doubled_processes_are_named_and_set_aside)
{
	for (int period = 7; period <= 20; period++) {
		for (int phase = 0; phase < period; phase += 3) {
			add_doubled_processes(35, period, phase);
			assert_int_equal(judge("x == 3ms +- 3%"), CODE_PASS);
			assert_true(verdict.settled && has_note("second cluster"));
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

TEST(a_trimmed_miss_asks_for_more_and_an_early_one_is_reported)
{
	begin(METRIC_WALL, CLOCK_USE_UNKNOWN);
	for (int i = 0; i < 10; i++)
		add_launch(i ? 10 : 3, 1, 0);
	assert_int_equal(judge("wall == 10ms +- 5%"), CODE_PASS);
	assert_false(verdict.settled);
	assert_true(has_note("1 dropped sample came too early"));
}

TEST(a_bound_near_the_resolution_or_the_cost_of_a_process_gets_a_note)
{
	begin(METRIC_DURATION, CLOCK_USE_UNKNOWN);
	for (int i = 0; i < 12; i++) {
		add_launch(40, 40, 0);
		observe(i % 3 ? 15.6 : 31.2);
	}
	judge("x < 20ms");
	assert_true(has_note("step by 15.6 ms"));
	judge("x < 1s");
	assert_false(has_note("resolution"));
	add_loaded_work(CLOCK_USE_NONE);
	judge("wall < 1ms");
	assert_true(has_note("cost of starting a process"));
}

/* Work, sleep or a spin of 20 ms, under load that is steady, comes in bursts or is absent. */
static void simulate(uint64_t *seed, bool baseline, double truth)
{
	uint32_t kind = random_below(seed, baseline ? 2 : 3), load = random_below(seed, 3);
	enum clock_use known = kind == 2 ? CLOCK_USE_DEADLINE : CLOCK_USE_NONE;
	uint32_t count = 2 * (10 + random_below(seed, 20));

	begin(METRIC_WALL, random_below(seed, 4) ? known : CLOCK_USE_UNKNOWN);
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
	int decided = 0;
	uint64_t seed = 3;

	for (int trial = 0; trial < 1000; trial++) {
		simulate(&seed, false, 20);
		assert_int_not_equal(judge("wall < 21ms"), CODE_FAIL);
		assert_int_not_equal(judge("wall > 19ms"), CODE_FAIL);
		assert_int_not_equal(judge("wall > 21ms"), CODE_PASS);
		assert_int_not_equal(judge("wall < 19ms"), CODE_PASS);
		decided += finding.code == CODE_FAIL;
		assert_true(finding.corrected.low < 0.0202 && finding.corrected.high > 0.0198);
	}
	assert_true(decided > 700);
}

/* Samples 20 ms of work until the verdict is settled. Every `period`th run takes twice as long, and
 * a sibling slows those that it meets. */
static enum code sample_beside_a_sibling(uint64_t *seed, unsigned period, const char *claim)
{
	double busy = 0.3 + 0.5 * random_fraction(seed), slowdown = 1 + 0.6 * random_fraction(seed);
	unsigned phase = random_below(seed, period);

	begin(METRIC_WALL, CLOCK_USE_NONE);
	for (unsigned look = 10; look <= LAUNCH_ROOM; look += (look + 1) / 2) {
		while (series.count < look) {
			bool shared = random_fraction(seed) < busy;
			double ms = (series.count % period == phase ? 40 : 20) *
				    (shared ? slowdown : 1) * (1 + 0.005 * random_fraction(seed));
			struct launch *launch = add_launch(ms, ms, 0);

			launch->own_cores = !shared;
			launch->core_share = shared ? 0.5 : 1;
		}
		judge(claim);
		if (verdict.settled)
			break;
	}
	return finding.code;
}

TEST(launches_on_a_free_core_do_not_hide_slow_runs_among_the_others)
{
	int passed = 0;
	uint64_t seed = 5;

	for (int trial = 0; trial < 500; trial++) {
		assert_int_not_equal(sample_beside_a_sibling(&seed, 3, "wall < 23ms"), CODE_PASS);
		assert_int_not_equal(sample_beside_a_sibling(&seed, 5, "wall < 20.4ms"), CODE_PASS);
		passed += sample_beside_a_sibling(&seed, 1000, "wall < 23ms") == CODE_PASS;
	}
	assert_true(passed > 490);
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
		cmocka_unit_test(a_spinning_team_under_load_is_judged_only_when_paced),
		cmocka_unit_test(steal_during_its_turns_excuses_a_paced_team),
		cmocka_unit_test(turns_that_a_thread_missed_count_for_what_they_can_be_worth),
		cmocka_unit_test(
			a_busy_sibling_prevents_a_failure_until_some_launches_had_their_core),
		cmocka_unit_test(
			beside_memory_traffic_launches_that_seem_free_of_it_give_no_failure),
		cmocka_unit_test(
			a_team_that_waits_beside_an_idle_cpu_has_an_excuse_and_a_crowded_one_has_none),
		cmocka_unit_test(
			a_large_program_that_once_met_its_bound_fails_only_by_a_wide_margin),
		cmocka_unit_test(a_region_is_corrected_by_its_own_delay),
		cmocka_unit_test(over_half_invalid_gives_no_verdict),
		cmocka_unit_test(a_few_doubled_processes_are_named_and_set_aside),
		cmocka_unit_test(half_of_the_processes_doubled_never_pass),
		cmocka_unit_test(a_trimmed_miss_asks_for_more_and_an_early_one_is_reported),
		cmocka_unit_test(a_bound_near_the_resolution_or_the_cost_of_a_process_gets_a_note),
		cmocka_unit_test(no_load_makes_a_verdict_wrong),
		cmocka_unit_test(launches_on_a_free_core_do_not_hide_slow_runs_among_the_others),
		cmocka_unit_test(no_load_makes_a_comparison_wrong),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	finding_clear(&finding);
	return failed;
}
