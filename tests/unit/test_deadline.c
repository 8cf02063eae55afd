#include "testing.h"

#include "judge/deadline.h"

/* One thread; times in milliseconds. */
static struct launch launch_of(double cpu, double delay, double asleep)
{
	struct launch launch = launch_unknown();

	launch.cpus = 1;
	launch.wall_s = (cpu + delay + asleep) / 1e3;
	launch.cpu_s = cpu / 1e3;
	launch.delay_s = delay / 1e3;
	launch.voluntary_switches = asleep > 0;
	return launch;
}

/* Of eight stops of 50 ms each, so many took place. */
static enum deadline find(struct launch usual, double cpu, double asleep, unsigned stops)
{
	struct usual_times times = deadline_usual_times(&usual, 1, false);
	struct launch stopped = launch_of(cpu, 70, asleep + 50 * stops);

	return deadline_find(&times, &stopped, 0.05 * stops, stops, 8);
}

TEST(work_and_plain_sleeps_keep_their_length)
{
	assert_int_equal(find(launch_of(20, 80, 0), 19, 0, 8), DEADLINE_NONE);
	assert_int_equal(find(launch_of(10, 40, 10), 10, 10, 8), DEADLINE_NONE);
	assert_int_equal(find(launch_of(0.5, 3, 20), 0.4, 20, 1), DEADLINE_NONE);
}

TEST(a_program_that_makes_up_the_time_has_a_deadline)
{
	assert_int_equal(find(launch_of(10, 30, 0), 6, 0, 5), DEADLINE_SPINS);
	assert_int_equal(find(launch_of(5, 25, 50), 5, 10, 8), DEADLINE_POSSIBLE);
}

TEST(too_few_stops_show_nothing)
{
	assert_int_equal(find(launch_of(4, 16, 0), 4, 0, 1), DEADLINE_POSSIBLE);
}

TEST(a_deadline_shows_though_load_has_cut_the_plain_launches_short)
{
	struct launch plain[] = {launch_of(3, 50, 0), launch_of(0.7, 40, 0), launch_of(3, 60, 0)};
	struct launch stopped = launch_of(1, 20, 100), short_one = launch_of(1.5, 50, 0);
	struct usual_times times = deadline_usual_times(plain, 3, false);

	assert_int_equal(deadline_find(&times, &stopped, 0.1, 2, 8), DEADLINE_SPINS);
	assert_int_equal(find(short_one, 1.5, 0, 1), DEADLINE_NONE);
	short_one.involuntary_switches = 1;
	assert_int_equal(find(short_one, 1.5, 0, 1), DEADLINE_POSSIBLE);
}

TEST(a_core_that_was_shared_before_is_no_sign_of_a_deadline)
{
	struct launch usual = launch_of(30, 120, 0);

	assert_int_equal(find(usual, 20, 0, 8), DEADLINE_SPINS);
	usual.core_share = 0.6;
	assert_int_equal(find(usual, 20, 0, 8), DEADLINE_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(work_and_plain_sleeps_keep_their_length),
		cmocka_unit_test(a_program_that_makes_up_the_time_has_a_deadline),
		cmocka_unit_test(too_few_stops_show_nothing),
		cmocka_unit_test(a_deadline_shows_though_load_has_cut_the_plain_launches_short),
		cmocka_unit_test(a_core_that_was_shared_before_is_no_sign_of_a_deadline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
