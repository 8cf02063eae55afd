#include "machines.h"

#include "schedule/load.h"

static struct load_window window;

/* A window of 20 ms in which no signal is present. */
static void begin(void)
{
	window = (struct load_window){
		.start = {.pressure_ns = -1, .throttled_ns = -1},
		.end = {.at_ns = 20 * NS_PER_MS, .pressure_ns = -1, .throttled_ns = -1},
	};
}

static void spend(unsigned cpu, int busy_ms, int idle_ms, int steal_ms)
{
	window.start.times[cpu] = (struct cpu_times){NS_PER_S, NS_PER_S, 0};
	window.end.times[cpu] =
		(struct cpu_times){NS_PER_S + busy_ms * NS_PER_MS, NS_PER_S + idle_ms * NS_PER_MS,
				   steal_ms * NS_PER_MS};
}

static bool is_quiet(const char *list)
{
	cpu_set_t cpus = cpus_of(list);

	return load_is_quiet(&window, &cpus);
}

TEST(busy_time_and_steal_are_load_but_one_stray_step_is_not)
{
	begin();
	spend(0, 20, 0, 0);
	spend(1, 10, 10, 0);
	spend(2, 0, 20, 10);
	spend(3, 10, 20, 0);
	spend(4, 0, 10, 0);
	assert_false(is_quiet("0"));
	assert_false(is_quiet("1"));
	assert_false(is_quiet("2"));
	assert_true(is_quiet("3-4"));
	assert_false(is_quiet("0,3-4"));
}

TEST(pressure_stands_in_for_absent_cpu_times)
{
	begin();
	assert_true(is_quiet("0"));
	window.start.pressure_ns = 0;
	window.end.pressure_ns = 15 * NS_PER_MS;
	assert_false(is_quiet("0"));
	spend(0, 0, 20, 0);
	assert_true(is_quiet("0"));
}

TEST(own_tests_are_not_taken_for_foreign_load)
{
	begin();
	spend(1, 0, 20, 0);
	window.start.pressure_ns = window.start.throttled_ns = 0;
	window.end.pressure_ns = window.end.throttled_ns = 15 * NS_PER_MS;
	assert_false(is_quiet("1"));
	window.shared = cpus_of("0");
	assert_true(is_quiet("1"));
	assert_true(is_quiet("2"));
	assert_false(is_quiet("0")); /* nothing is known of it */
}

TEST(estimates_rank_own_load_between_idle_and_foreign)
{
	double busy[CPU_SETSIZE] = {[0] = 1, [3] = 0.3, [4] = 0.7};

	begin();
	spend(0, 0, 20, 0);
	for (unsigned cpu = 1; cpu <= 3; cpu++)
		spend(cpu, 20, 0, 0);
	window.shared = cpus_of("1");
	window.reserved = cpus_of("3");
	load_estimate(&window, busy);
	assert_near(busy[0], 0, 0);
	assert_near(busy[1], 0.5, 0);
	assert_near(busy[2], 1, 0);
	assert_near(busy[3], 0.3, 0);
	assert_near(busy[4], 0.7, 0);
}

/* Waits on a noisy machine, and returns for how many milliseconds. */
static int64_t wait_out(struct patience *patience, int64_t *now_ns, int64_t limit_ms)
{
	int64_t start_ns = *now_ns;

	while (patience_waits(patience, false, *now_ns, start_ns + limit_ms * NS_PER_MS))
		*now_ns += LOAD_WINDOW_NS;
	return (*now_ns - start_ns) / NS_PER_MS;
}

TEST(waiting_is_bounded_for_a_request_and_for_the_run)
{
	struct patience patience = {.left_ns = 500 * NS_PER_MS};
	int64_t now_ns = 0;

	assert_int_equal(wait_out(&patience, &now_ns, 0), 0);
	assert_int_equal(wait_out(&patience, &now_ns, 300), 300);
	assert_int_equal(wait_out(&patience, &now_ns, 300), 200);
	assert_false(patience_waits(&patience, true, now_ns, NO_DEADLINE));
	assert_int_equal(wait_out(&patience, &now_ns, 300), 0);
}

TEST(steady_load_is_not_waited_for_again_until_it_has_paused)
{
	struct patience patience = {.left_ns = 10 * NS_PER_S};
	int64_t now_ns = 0;

	assert_int_equal(wait_out(&patience, &now_ns, 5000), 1000);
	assert_int_equal(wait_out(&patience, &now_ns, 5000), 0);
	assert_false(patience_waits(&patience, true, now_ns, NO_DEADLINE));
	assert_int_equal(wait_out(&patience, &now_ns, 5000), 1000);
}

TEST(waits_side_by_side_are_paid_once)
{
	struct patience patience = {.left_ns = NS_PER_S};

	for (int i = 0; i < 64; i++)
		assert_true(patience_waits(&patience, false, 0, NO_DEADLINE));
	assert_int_equal(patience.left_ns, NS_PER_S - LOAD_WINDOW_NS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(busy_time_and_steal_are_load_but_one_stray_step_is_not),
		cmocka_unit_test(pressure_stands_in_for_absent_cpu_times),
		cmocka_unit_test(own_tests_are_not_taken_for_foreign_load),
		cmocka_unit_test(estimates_rank_own_load_between_idle_and_foreign),
		cmocka_unit_test(waiting_is_bounded_for_a_request_and_for_the_run),
		cmocka_unit_test(steady_load_is_not_waited_for_again_until_it_has_paused),
		cmocka_unit_test(waits_side_by_side_are_paid_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
