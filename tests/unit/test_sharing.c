#include "testing.h"

#include "judge/constants.h"
#include "judge/sharing.h"

static struct sharing sharing;
static double now_s;
static uint64_t seed = 1;

/* A reading every 10 ms, of which `part` find no sibling. */
static bool after(double seconds, double part, bool is_idle)
{
	for (int i = 0; i < seconds * 100; i++)
		sharing_add(&sharing, now_s += 0.01, random_fraction(&seed) < part, is_idle);
	return sharing_is_steady(&sharing, now_s);
}

static int start(void **state)
{
	(void)state;
	sharing = (struct sharing){0};
	now_s = 1000;
	return 0;
}

TEST(a_sibling_is_steady_once_it_has_outlasted_every_wait)
{
	assert_false(after(4, 0, true));
	assert_true(after(1, 0, true));
}

TEST(gaps_too_short_for_a_launch_do_not_count)
{
	assert_true(after(60, 0.4, true));
}

TEST(a_sibling_that_leaves_is_interference_from_then_on)
{
	assert_true(after(10, 0, true));
	assert_false(after(2, 1, false));
	assert_false(after(5, 0, true));
}

TEST(load_can_keep_a_sibling_steady_but_not_make_it_so)
{
	assert_false(after(60, 0, false));
	assert_true(after(5, 0, true));
	assert_true(after(3 * SHARING_MEMORY_S, 0, false));
}

TEST(rare_readings_prove_nothing_and_old_ones_are_forgotten)
{
	for (int i = 0; i < 100; i++)
		sharing_add(&sharing, now_s += 2, false, true);
	assert_false(sharing_is_steady(&sharing, now_s));
	assert_true(after(10, 0, true));
	assert_false(sharing_is_steady(&sharing, now_s + SHARING_MEMORY_S));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_sibling_is_steady_once_it_has_outlasted_every_wait, start),
		cmocka_unit_test_setup(gaps_too_short_for_a_launch_do_not_count, start),
		cmocka_unit_test_setup(a_sibling_that_leaves_is_interference_from_then_on, start),
		cmocka_unit_test_setup(load_can_keep_a_sibling_steady_but_not_make_it_so, start),
		cmocka_unit_test_setup(rare_readings_prove_nothing_and_old_ones_are_forgotten,
				       start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
