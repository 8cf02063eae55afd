#include "testing.h"

#include "judge/estimate.h"
#include "judge/stats.h"
#include "script/expectation.h"

enum {
	ROOM = 500
};

static double values[ROOM];
static uint32_t launches[ROOM];
static bool trimmed[ROOM];
static const struct trim worst_tenth = {TRIM_WORST, 10}, untrimmed = {TRIM_WORST, 0};

static struct estimate estimate(const char *claim, size_t count, size_t per_process,
				struct trim trim)
{
	struct sample_set set = {values, launches, count};
	struct expectation expectation;
	struct error err;

	for (size_t i = 0; i < count; i++)
		launches[i] = i / per_process;
	assert_int_equal(expectation_parse(&expectation, claim, &err), 0);
	struct estimate out =
		estimate_statistic(&set, &(struct estimator){&expectation, trim, 0.01}, trimmed);

	expectation_clear(&expectation);
	return out;
}

/* 1 to 20 ms, out of order. */
static void fill_twenty(void)
{
	for (int i = 0; i < 20; i++)
		values[i] = (i * 7 % 20 + 1) * 1e-3;
}

static double random_normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(random_fraction(seed)));

	return radius * cos(2 * M_PI * random_fraction(seed));
}

TEST(values_below_a_second_are_sorted)
{
	double close[] = {0.0102, 0.0100, 0.0103, 0.0101};

	stats_sort(close, 4);
	for (int i = 0; i < 4; i++)
		assert_near(close[i], 0.0100 + i * 0.0001, 1e-12);
}

TEST(many_values_of_either_sign_are_sorted)
{
	static double many[5000];
	uint64_t seed = 1;
	double sum = 0;

	for (size_t i = 0; i < COUNT_OF(many); i++)
		sum += many[i] = random_normal(&seed) * pow(10, -(double)(i % 7));
	stats_sort(many, COUNT_OF(many));
	for (size_t i = 1; i < COUNT_OF(many); i++)
		assert_true(many[i - 1] <= many[i]);
	size_t count = COUNT_OF(many);

	assert_near(stats_mean(many, count) * (double)count, sum, 1e-6);
}

TEST(textbook_figures)
{
	const double sorted[] = {2, 4, 4, 4, 5, 5, 7, 9};

	assert_near(stats_mean(sorted, 8), 5, 0);
	assert_near(stats_stddev(sorted, 8), sqrt(32.0 / 7), 1e-12);
	assert_near(stats_median(sorted, 8), 4.5, 0);
	assert_near(stats_percentile(sorted, 8, 75), 5, 0);
	assert_near(stats_percentile(sorted, 8, 76), 7, 0);
	assert_near(stats_drain_level(sorted, 8, 4), 6, 1e-12);
	assert_near(stats_binomial_cdf(2, 10, 0.5), 56.0 / 1024, 1e-12);
	assert_near(stats_t_quantile(1, 0.01), 31.821, 0.001);
	assert_near(stats_t_quantile(9, 0.01), 2.821, 0.001);
	assert_near(stats_t_quantile(40, 0.01), 2.423, 0.002);
	assert_near(stats_t_quantile(1000, 0.01), 2.330, 0.01);
	assert_near(stats_t_quantile(2, 0.005), 9.925, 0.001);
	assert_near(stats_t_quantile(8, 0.0005), 5.041, 0.001);
	assert_int_equal(stats_share(100, 29), 29);
	assert_int_equal(stats_share(19, 10), 1);
}

TEST(every_statistic_of_one_to_twenty_milliseconds)
{
	fill_twenty();
	assert_near(estimate("x < 1s", 20, 1, untrimmed).value, 10.5e-3, 1e-12);
	assert_near(estimate("median(x) < 1s", 20, 1, worst_tenth).value, 10.5e-3, 1e-12);
	assert_near(estimate("min(x) < 1s", 20, 1, worst_tenth).value, 1e-3, 1e-12);
	assert_near(estimate("max(x) < 1s", 20, 1, worst_tenth).value, 20e-3, 1e-12);
	assert_near(estimate("p90(x) < 1s", 20, 1, worst_tenth).value, 18e-3, 1e-12);
	assert_near(estimate("p91(x) < 1s", 20, 1, worst_tenth).value, 19e-3, 1e-12);
	assert_near(estimate("stddev(x) < 1s", 20, 1, worst_tenth).value, sqrt(35) * 1e-3, 1e-12);
}

TEST(min_variance_is_the_mean_of_the_steadiest_process)
{
	memcpy(values, (double[]){1, 5, 9, 7, 8, 9, 2, 4, 6}, 9 * sizeof(double));
	assert_near(estimate("min-variance(x) < 1", 9, 3, worst_tenth).value, 8, 1e-12);
}

TEST(each_way_of_trimming_drops_its_own_side)
{
	fill_twenty();
	assert_near(estimate("x < 1s", 20, 1, worst_tenth).value, 9.5e-3, 1e-12);
	assert_near(estimate("x > 1s", 20, 1, worst_tenth).value, 11.5e-3, 1e-12);
	assert_near(estimate("x > 1s", 20, 1, (struct trim){TRIM_HIGH, 10}).value, 9.5e-3, 1e-12);
	assert_near(estimate("x < 1s", 20, 1, (struct trim){TRIM_LOW, 10}).value, 11.5e-3, 1e-12);
	assert_near(estimate("x < 1s", 20, 1, (struct trim){TRIM_BOTH, 20}).value, 10.5e-3, 1e-12);
	for (int i = 0; i < 20; i++)
		assert_int_equal(trimmed[i], values[i] < 2.5e-3 || values[i] > 18.5e-3);
}

TEST(an_outlier_at_any_position_is_trimmed_and_every_other_sample_counts)
{
	for (int outlier = 0; outlier < 10; outlier++) {
		for (int i = 0; i < 10; i++)
			values[i] = i == outlier ? 0.9 : 0.010 + i * 1e-4;
		double rest = 0.010 + (45 - outlier) * 1e-4 / 9;

		assert_near(estimate("x < 1s", 10, 1, worst_tenth).value, rest, 1e-12);
		values[outlier] = 1e-6;
		assert_near(estimate("x == 10ms +- 5%", 10, 1, worst_tenth).value, rest, 1e-12);
		for (int i = 0; i < 10; i++)
			assert_int_equal(trimmed[i], i == outlier);
	}
}

TEST(a_hundred_sleeps_lose_ten_wherever_they_are)
{
	for (int first = 0; first < 100; first++) {
		for (int i = 0; i < 100; i++)
			values[(first + i) % 100] = i < 10 ? 0.5 : 0.0101;
		assert_near(estimate("x == 10ms +- 5%", 100, 10, worst_tenth).value, 0.0101, 1e-12);
		values[(first + 10) % 100] = 0.1001;
		assert_near(estimate("x == 10ms +- 5%", 100, 10, worst_tenth).value, 0.0111, 1e-12);
	}
}

TEST(the_interval_is_students_across_processes_not_samples)
{
	double margin = 3.747 * sqrt(2.5 / 5);

	for (int i = 0; i < 500; i++)
		values[i] = floor(i / 100.0) + 1;
	assert_near(estimate("x < 1", 500, 100, untrimmed).high, 3 + margin, 0.001);
	assert_near(estimate("x < 1", 500, 100, untrimmed).low, 3 - margin, 0.001);
	assert_true(isinf(estimate("x < 1", 100, 100, untrimmed).high));
}

TEST(a_percentile_is_bounded_once_there_are_enough_samples)
{
	const struct {
		const char *claim;
		size_t enough;
	} cases[] = {{"median(x) < 1", 7}, {"p90(x) < 1", 44}, {"p99(x) < 1", 459}};

	for (int i = 0; i < ROOM; i++)
		values[i] = i;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		size_t enough = cases[i].enough;

		assert_true(isinf(estimate(cases[i].claim, enough - 1, 1, untrimmed).high));
		assert_near(estimate(cases[i].claim, enough, 1, untrimmed).high, (double)enough - 1,
			    0);
	}
}

TEST(intervals_miss_about_once_in_a_hundred_on_each_side)
{
	const char *claims[] = {"x < 1", "median(x) < 1"};
	const size_t counts[] = {10, 23, 53};
	uint64_t seed = 1;

	for (size_t c = 0; c < 6; c++) {
		int above = 0, below = 0;

		for (int trial = 0; trial < 1000; trial++) {
			for (size_t i = 0; i < counts[c / 2]; i++)
				values[i] = 10 + random_normal(&seed);
			struct estimate got = estimate(claims[c % 2], counts[c / 2], 1,
						       (struct trim){TRIM_BOTH, 20});

			above += got.low > 10;
			below += got.high < 10;
		}
		assert_in_range(above, 0, 22);
		assert_in_range(below, 0, 22);
		assert_true(c % 2 || above + below > 5);
	}
}

TEST(statistics_follow_a_change_of_unit_and_ignore_order)
{
	const char *claims[] = {"x < 1", "x == 1", "median(x) < 1", "p75(x) < 1", "stddev(x) < 1"};
	uint64_t seed = 2;

	for (int trial = 0; trial < 500; trial++) {
		size_t count = 10 + random_below(&seed, 19);
		const char *claim = claims[trial % COUNT_OF(claims)];

		for (size_t i = 0; i < count; i++)
			values[i] = random_fraction(&seed);
		struct estimate before = estimate(claim, count, 1, worst_tenth);

		stats_sort(values, count);
		for (size_t i = 0; i < count; i++)
			values[i] *= 1e-6;
		struct estimate after = estimate(claim, count, 1, worst_tenth);

		assert_near(after.value * 1e6, before.value, 1e-9);
		assert_near(after.low * 1e6, before.low, 1e-9);
		assert_true(before.low <= before.value && before.value <= before.high);
	}
}

TEST(pairing_cancels_what_slows_both_commands)
{
	struct expectation mean = {.statistic = STAT_MEAN, .high = 1.05};
	struct sample_set test = {values, launches, 10}, baseline = {values + 10, launches, 10};

	for (int i = 0; i < 10; i++) {
		launches[i] = i;
		values[10 + i] = 1 + i;
		values[i] = 1.1 * values[10 + i];
	}
	struct estimate ratio =
		estimate_ratio(&test, &baseline, &(struct estimator){&mean, worst_tenth, 0.01});

	assert_near(ratio.low, 1.1, 1e-9);
	assert_near(ratio.high, 1.1, 1e-9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_below_a_second_are_sorted),
		cmocka_unit_test(many_values_of_either_sign_are_sorted),
		cmocka_unit_test(textbook_figures),
		cmocka_unit_test(every_statistic_of_one_to_twenty_milliseconds),
		cmocka_unit_test(min_variance_is_the_mean_of_the_steadiest_process),
		cmocka_unit_test(each_way_of_trimming_drops_its_own_side),
		cmocka_unit_test(
			an_outlier_at_any_position_is_trimmed_and_every_other_sample_counts),
		cmocka_unit_test(a_hundred_sleeps_lose_ten_wherever_they_are),
		cmocka_unit_test(the_interval_is_students_across_processes_not_samples),
		cmocka_unit_test(a_percentile_is_bounded_once_there_are_enough_samples),
		cmocka_unit_test(intervals_miss_about_once_in_a_hundred_on_each_side),
		cmocka_unit_test(statistics_follow_a_change_of_unit_and_ignore_order),
		cmocka_unit_test(pairing_cancels_what_slows_both_commands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
