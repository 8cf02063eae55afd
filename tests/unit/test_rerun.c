#include "testing.h"

#include "judge/excuse.h"
#include "judge/rerun.h"

/* A made-up test, by how it ends on each clock. */
struct subject {
	enum attempt_end parallel, real, strict[2], generous[2]; /* unpaced and paced */
	bool quiet, team, bypass, shares_core, uncorrected;
};

/* One letter for each attempt, capital when paced, and then the outcome. */
static const char *story(struct subject subject, enum attempt_clock first)
{
	static char text[ATTEMPT_LIMIT + 3];
	struct attempt_record tries[ATTEMPT_LIMIT];
	struct rerun next = {RERUN_AGAIN, {.clock = first}};
	size_t count = 0;

	while (next.action == RERUN_AGAIN) {
		struct attempt_mode mode = next.mode;
		enum attempt_end ends[] = {subject.parallel, subject.real,
					   subject.strict[mode.paced],
					   subject.generous[mode.paced]};
		struct attempt_record try = {mode, ends[mode.clock], .disturbed = !subject.quiet};

		if (mode.clock >= ATTEMPT_STRICT) {
			try.disturbed = subject.shares_core && mode.clock == ATTEMPT_GENEROUS &&
					!mode.assumes_sibling;
			try.clock.bypass = subject.bypass ? BYPASS_GO : BYPASS_NONE;
			try.clock.totals.elapsed_ns = subject.team && !mode.paced ? 900 : 100;
			try.clock.totals.doubt_ns = subject.team && !mode.paced ? 800 : 0;
		}
		assert_true(count < ATTEMPT_LIMIT);
		text[count] = (mode.paced ? "PRSG" : "prsg")[mode.clock];
		tries[count++] = try;
		next = rerun_choose(tries, count, !subject.uncorrected);
	}
	text[count] = next.action == RERUN_UNDECIDED ? '?' : "+-!t"[tries[count - 1].end];
	text[count + 1] = '\0';
	return text;
}

#define STORY(...) story((struct subject){__VA_ARGS__}, ATTEMPT_REAL)
#define FAILS .parallel = ATTEMPT_FAILED, .real = ATTEMPT_FAILED
#define SLOW FAILS, .strict = {ATTEMPT_FAILED, ATTEMPT_FAILED}
#define BROKEN SLOW, .generous = {ATTEMPT_FAILED, ATTEMPT_FAILED}

TEST(the_real_clock_decides_what_it_can)
{
	assert_string_equal(STORY(.real = ATTEMPT_PASSED), "r+");
	assert_string_equal(STORY(FAILS, .quiet = true), "r-");
	assert_string_equal(STORY(.real = ATTEMPT_CRASHED), "r!");
	assert_string_equal(STORY(.real = ATTEMPT_TIMED_OUT), "rt");
}

TEST(a_pass_takes_the_strict_clock_and_a_failure_the_generous_one)
{
	assert_string_equal(STORY(FAILS), "rs+");
	assert_string_equal(STORY(BROKEN), "rsgg-");
	assert_string_equal(STORY(SLOW), "rsgsgsgsgsgs?");
	assert_string_equal(STORY(BROKEN, .shares_core = true), "rsgggggggggg-");
	assert_string_equal(STORY(FAILS, .strict[0] = ATTEMPT_CRASHED), "rs!");
}

TEST(a_failure_among_other_tests_is_first_run_alone)
{
	assert_string_equal(story((struct subject){.parallel = ATTEMPT_FAILED}, ATTEMPT_PARALLEL),
			    "pr+");
	assert_string_equal(story((struct subject){BROKEN}, ATTEMPT_PARALLEL), "prsgg-");
	assert_string_equal(story((struct subject){BROKEN, .quiet = true}, ATTEMPT_PARALLEL), "p-");
}

TEST(a_team_is_paced_unless_that_harms_it)
{
	assert_string_equal(STORY(FAILS, .team = true, .strict[0] = ATTEMPT_FAILED), "rsS+");
	assert_string_equal(STORY(SLOW, .team = true, .generous[1] = ATTEMPT_FAILED), "rsSGG-");
	assert_string_equal(STORY(FAILS, .team = true, .strict = {ATTEMPT_FAILED, ATTEMPT_CRASHED}),
			    "rsSsgsgsgsgs?");
}

TEST(without_the_clock_only_the_real_one_is_tried)
{
	assert_string_equal(STORY(BROKEN, .uncorrected = true), "rrrrrr?");
	assert_string_equal(STORY(BROKEN, .bypass = true), "rsrrrrr?");
	assert_string_equal(STORY(FAILS, .strict[0] = ATTEMPT_TIMED_OUT), "rsrrrrr?");
}

TEST(no_test_passes_on_the_generous_clock)
{
	uint64_t seed = 1;

	for (int i = 0; i < 5000; i++) {
		uint32_t bits = random_next(&seed);
		const char *told =
			STORY(.real = ATTEMPT_FAILED, .strict = {bits & 3, bits >> 2 & 3},
			      .generous = {bits >> 4 & 3, bits >> 6 & 3}, .team = bits >> 8 & 1,
			      .bypass = bits >> 9 & 1);

		assert_null(strcasestr(told, "g+"));
		assert_null(strcasestr(told, "s-"));
	}
}

static const char *excuse_for(struct disturbance seen, bool may_correct)
{
	static struct error excuse;

	seen.cpus = 2;
	seen.wall_s = seen.window_s = 0.25;
	seen.core_speed = seen.core_speed ? seen.core_speed : 1;
	return excuse_find(&seen, may_correct, &excuse) ? excuse.text : "";
}

#define EXCUSE(may_correct, ...) excuse_for((struct disturbance){__VA_ARGS__}, may_correct)

TEST(an_excuse_names_its_evidence)
{
	assert_string_equal(EXCUSE(true, .delay_s = 0.0009, .foreign_s = 0.025), "");
	assert_string_equal(EXCUSE(true, .delay_s = 0.003), "it waited for a CPU for 3 ms");
	assert_contains(EXCUSE(true, .foreign_s = 0.04), "other programs");
	assert_contains(EXCUSE(true, .steal_s = 0.01), "hypervisor");
	assert_contains(EXCUSE(true, .throttled_s = 0.01), "quota");
	assert_contains(EXCUSE(true, .own_cpu_s = 0.1, .core_speed = 0.7), "cores");
}

TEST(pressure_stands_in_for_the_hidden_waits_of_threads_beside_an_idle_cpu)
{
	assert_contains(EXCUSE(true, .hidden_tasks = true, .pressure_s = 0.1, .own_cpu_s = 0.46),
			"threads or children may have waited for a CPU for 40 ms");
	assert_string_equal(EXCUSE(true, .hidden_tasks = true, .pressure_s = 0.2, .own_cpu_s = 0.5),
			    "");
	assert_string_equal(EXCUSE(true, .hidden_tasks = true, .own_cpu_s = 0.1), "");
	assert_string_equal(EXCUSE(true, .pressure_s = 0.1), "");
	assert_string_equal(EXCUSE(false, .hidden_tasks = true, .pressure_s = 0.1), "");
}

TEST(a_hint_is_no_excuse_where_no_corrected_run_can_follow)
{
	assert_string_equal(EXCUSE(false, .delay_s = 0.003, .foreign_s = 0.4, .steal_s = 0.01), "");
	assert_contains(EXCUSE(false, .delay_s = 0.006), "waited");
	assert_contains(EXCUSE(false, .foreign_s = 0.4, .hidden_tasks = true), "other programs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_real_clock_decides_what_it_can),
		cmocka_unit_test(a_pass_takes_the_strict_clock_and_a_failure_the_generous_one),
		cmocka_unit_test(a_failure_among_other_tests_is_first_run_alone),
		cmocka_unit_test(a_team_is_paced_unless_that_harms_it),
		cmocka_unit_test(without_the_clock_only_the_real_one_is_tried),
		cmocka_unit_test(no_test_passes_on_the_generous_clock),
		cmocka_unit_test(an_excuse_names_its_evidence),
		cmocka_unit_test(
			pressure_stands_in_for_the_hidden_waits_of_threads_beside_an_idle_cpu),
		cmocka_unit_test(a_hint_is_no_excuse_where_no_corrected_run_can_follow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
