#include "testing.h"

#include "base/clock.h"
#include "judge/experiment.h"
#include "judge/failure_text.h"

/* A made-up test: it says how each of its runs ends. */
struct subject {
	enum trial_end (*run)(struct subject *subject, struct trial_mode mode, size_t number);
	struct clock_report clock;
	unsigned pattern, period;
	uint64_t seed;
	bool fails_otherwise, shared_core;
	int64_t slower_ns; /* when it fails */
	size_t runs;
};

static const struct clock_report delayed = {.totals.was_read = true, .recorded_ns = NS_PER_MS};

static const struct clock_report working = {
	.totals = {.elapsed_ns = 30 * NS_PER_MS, .busy_ns = 30 * NS_PER_MS, .was_read = true},
	.recorded_ns = NS_PER_MS};

static enum experiment_state judge(struct subject *subject)
{
	struct trial_record trials[TRIAL_LIMIT] = {{.end = TRIAL_FAILED, .clock = subject->clock}};

	for (subject->runs = 1;; subject->runs++) {
		struct experiment_step step = experiment_next(trials, subject->runs, true);

		if (step.state != EXPERIMENT_GOES_ON) {
			assert_true(step.state != EXPERIMENT_EXCUSES ||
				    trials[subject->runs - 1].mode.is_last);
			return step.state;
		}
		assert_true(subject->runs < TRIAL_LIMIT);
		trials[subject->runs] = (struct trial_record){
			step.mode, subject->run(subject, step.mode, subject->runs),
			!subject->fails_otherwise, subject->clock,
			.shared_core = subject->shared_core};
		if (trials[subject->runs].end == TRIAL_FAILED)
			trials[subject->runs].clock.totals.elapsed_ns += subject->slower_ns;
	}
}

/* It goes against its arm in the runs whose bits are in the pattern. */
static enum trial_end by_the_clock(struct subject *subject, struct trial_mode mode, size_t number)
{
	return (mode.arm == ARM_REPLAYED) != (subject->pattern >> number & 1) ? TRIAL_FAILED
									      : TRIAL_PASSED;
}

static enum trial_end by_count(struct subject *subject, struct trial_mode mode, size_t number)
{
	(void)mode;
	return subject->pattern >> number % subject->period & 1 ? TRIAL_FAILED : TRIAL_PASSED;
}

static enum trial_end by_chance(struct subject *subject, struct trial_mode mode, size_t number)
{
	(void)mode, (void)number;
	return random_below(&subject->seed, 100) < subject->pattern ? TRIAL_FAILED : TRIAL_PASSED;
}

static enum trial_end by_pacing(struct subject *subject, struct trial_mode mode, size_t number)
{
	return mode.paced == subject->period ? by_the_clock(subject, mode, number) : TRIAL_FAILED;
}

/* On the strict clock, it is too slow so many times. */
static enum trial_end by_speed(struct subject *subject, struct trial_mode mode, size_t number)
{
	(void)number;
	if (mode.arm == ARM_REPLAYED)
		return TRIAL_FAILED;
	if (mode.generous || !subject->pattern)
		return TRIAL_PASSED;
	subject->pattern--;
	return TRIAL_FAILED;
}

static enum trial_end crashing(struct subject *subject, struct trial_mode mode, size_t number)
{
	(void)subject, (void)mode, (void)number;
	return TRIAL_CRASHED;
}

TEST(a_failure_that_follows_the_clock_is_excused)
{
	struct subject subject = {by_the_clock, .clock = delayed};

	assert_int_equal(judge(&subject), EXPERIMENT_EXCUSES);
	assert_int_equal(subject.runs, 9);
}

TEST(one_replay_may_miss_but_no_corrected_run_may_fail)
{
	unsigned excused = 0;

	for (unsigned run = 1; run < 9; run++) {
		struct subject subject = {by_the_clock, delayed, .pattern = 1U << run};
		enum experiment_state end = judge(&subject);

		excused += end == EXPERIMENT_EXCUSES;
		assert_true(end == EXPERIMENT_EXCUSES
				    ? subject.runs == 10
				    : end == STANDS_CORRECTED && subject.runs == run + 1);
		subject.pattern = 3U << run;
		assert_int_not_equal(judge(&subject), EXPERIMENT_EXCUSES);
	}
	assert_int_equal(excused, TRIALS_PER_ARM);
}

TEST(a_test_that_always_fails_is_run_twice_or_with_no_time_in_it_once)
{
	struct subject subject = {by_count, delayed, .pattern = 1, .period = 1};

	assert_int_equal(judge(&subject), STANDS_CORRECTED);
	assert_int_equal(subject.runs, 2);
	subject.clock.totals.was_read = false;
	assert_int_equal(judge(&subject), STANDS_NO_TIME);
	assert_int_equal(subject.runs, 1);
	subject.clock.bypass = BYPASS_UNLOADED;
	assert_int_equal(judge(&subject), STANDS_BYPASS);
	subject.clock.recorded_ns = 0;
	assert_int_equal(judge(&subject), STANDS_NO_DELAY);
}

TEST(no_bug_that_comes_by_the_count_of_runs_is_excused)
{
	for (unsigned kind = 0; kind < 4; kind++) {
		struct subject subject = {by_count, .clock = working, .shared_core = kind / 2};

		subject.clock.doubt_part = kind % 2;
		for (subject.period = 1; subject.period <= 4; subject.period++)
			for (subject.pattern = 1; subject.pattern >> subject.period == 0;
			     subject.pattern += 2)
				assert_int_not_equal(judge(&subject), EXPERIMENT_EXCUSES);
		subject.period = TRIAL_LIMIT;
		for (subject.pattern = 1; subject.pattern < 1U << TRIAL_LIMIT;
		     subject.pattern = 2 * subject.pattern + 1)
			assert_int_not_equal(judge(&subject), EXPERIMENT_EXCUSES);
	}
}

static void check_chance_bugs(bool shared_core, double worst, double mean)
{
	struct subject subject = {by_chance, working, .seed = 7, .shared_core = shared_core};
	unsigned all = 0;

	for (subject.pattern = 5; subject.pattern <= 95; subject.pattern += 5) {
		unsigned excused = 0;

		for (int i = 0; i < 5000; i++)
			excused += judge(&subject) == EXPERIMENT_EXCUSES;
		assert_true(excused < 5000 * worst);
		all += excused;
	}
	assert_true(all < 19 * 5000 * mean);
}

/* With the spare trial, the chance is (1 + 4 (1 - p)) (p (1 - p))^4: 1.2% at most. */
TEST(a_bug_that_comes_by_chance_is_seldom_excused)
{
	check_chance_bugs(false, 0.017, 0.006);
	check_chance_bugs(true, 0.035, 0.013);
}

TEST(trials_that_a_shared_core_slowed_are_void_until_the_room_is_used)
{
	for (unsigned failures = 1; failures <= 4; failures++) {
		struct subject subject = {by_speed, working, failures, .shared_core = true,
					  .slower_ns = 8 * NS_PER_MS};

		assert_int_equal(judge(&subject),
				 failures <= 3 ? EXPERIMENT_EXCUSES : STANDS_CORRECTED);
		assert_int_equal(subject.runs, failures <= 3 ? 10 : 6);
	}
}

TEST(a_slower_trial_counts_unless_the_evidence_covers_it)
{
	struct subject subject = {by_speed, working, 1, .slower_ns = 2 * NS_PER_MS};

	assert_int_equal(judge(&subject), STANDS_CORRECTED);
	assert_int_equal(subject.runs, 2);
	subject.clock.totals.delay_ns = 120 * NS_PER_MS;
	subject.pattern = 1;
	assert_int_equal(judge(&subject), EXPERIMENT_EXCUSES);
	subject.slower_ns = 8 * NS_PER_MS;
	subject.pattern = 1;
	assert_int_equal(judge(&subject), STANDS_CORRECTED);
	subject = (struct subject){by_speed, working, 1, .shared_core = true,
				   .slower_ns = 30 * NS_PER_MS};
	assert_int_equal(judge(&subject), STANDS_CORRECTED);
}

TEST(a_test_that_always_fails_on_a_shared_core_is_run_three_times)
{
	struct subject subject = {by_count, working, .pattern = 1, .period = 1,
				  .shared_core = true};

	assert_int_equal(judge(&subject), STANDS_CORRECTED);
	assert_int_equal(subject.runs, 3);
}

TEST(another_kind_of_failure_ends_it)
{
	struct subject subject = {by_the_clock, delayed, .fails_otherwise = true};

	assert_int_equal(judge(&subject), STANDS_OTHER_WAY);
	subject = (struct subject){crashing, .clock = delayed};
	assert_int_equal(judge(&subject), STANDS_CLOCK_FAULT);
	assert_int_equal(subject.runs, 2);
}

TEST(a_team_gets_the_pacing_with_which_it_passes)
{
	struct subject subject = {by_pacing, delayed, .period = true};

	assert_int_equal(judge(&subject), STANDS_CORRECTED);
	subject.clock.doubt_part = 0.5;
	assert_int_equal(judge(&subject), EXPERIMENT_EXCUSES);
	assert_int_equal(subject.runs, 10);
	subject.clock.width = 2;
	assert_int_equal(judge(&subject), EXPERIMENT_EXCUSES);
	assert_int_equal(subject.runs, 9);
	subject.period = false;
	assert_int_equal(judge(&subject), EXPERIMENT_EXCUSES);
	assert_int_equal(subject.runs, 10);
}

TEST(failures_are_alike_whatever_their_numbers_paths_and_order)
{
	const char *usual = "start\nok 1\n";

	assert_true(failure_text_is_alike("start\ntook 1.2 s in /tmp/aB\nlate\n",
					  "late\r\ntook 980 ms in /tmp/Cd\nok 1", usual));
	assert_false(failure_text_is_alike("late\nwrong sum\n", "late\n", usual));
	assert_false(failure_text_is_alike("late\n", "late\nwrong sum\n", usual));
	assert_false(failure_text_is_alike("CHECK at /a/t.c:12", "CHECK at /a/t.c:34", usual));
	assert_true(failure_text_is_alike("CHECK at /a/t.c:12", "CHECK at /b/t.c:12:", usual));
	assert_false(failure_text_is_alike("not ok 3", "not ok 5", usual));
	assert_true(failure_text_is_alike("a\nbro\n[... 9 bytes left out ...]\nken\nz",
					  "a\nb\n[... 7 bytes left out ...]\nen\nz", ""));
}

TEST(memory_errors_are_known_by_their_reports)
{
	assert_true(failure_text_has_memory_error("==1==ERROR: AddressSanitizer: heap-use-after"));
	assert_true(failure_text_has_memory_error("WARNING: ThreadSanitizer: data race"));
	assert_true(failure_text_has_memory_error("t.c:3:5: runtime error: signed integer"));
	assert_true(failure_text_has_memory_error("free(): double free detected in tcache 2"));
	assert_true(failure_text_has_memory_error("*** stack smashing detected ***: terminated"));
	assert_false(failure_text_has_memory_error("t: t.c:9: main: Assertion `t < 1' failed."));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_failure_that_follows_the_clock_is_excused),
		cmocka_unit_test(one_replay_may_miss_but_no_corrected_run_may_fail),
		cmocka_unit_test(a_test_that_always_fails_is_run_twice_or_with_no_time_in_it_once),
		cmocka_unit_test(no_bug_that_comes_by_the_count_of_runs_is_excused),
		cmocka_unit_test(a_bug_that_comes_by_chance_is_seldom_excused),
		cmocka_unit_test(trials_that_a_shared_core_slowed_are_void_until_the_room_is_used),
		cmocka_unit_test(a_slower_trial_counts_unless_the_evidence_covers_it),
		cmocka_unit_test(a_test_that_always_fails_on_a_shared_core_is_run_three_times),
		cmocka_unit_test(another_kind_of_failure_ends_it),
		cmocka_unit_test(a_team_gets_the_pacing_with_which_it_passes),
		cmocka_unit_test(failures_are_alike_whatever_their_numbers_paths_and_order),
		cmocka_unit_test(memory_errors_are_known_by_their_reports),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
