/* What a history shows: flakiness, time order, and changes of level. */
#include "history/change_points.h"
#include "history/track.h"
#include "testing.h"

#include <stdlib.h>

enum {
	RUNS = 100,
	SERIES = 2000,
};

static struct track track_of(const char *marks)
{
	struct track track = {0};

	for (; *marks; marks++)
		APPEND(track.runs, track.count)->code = *marks == '.'   ? CODE_PASS
							: *marks == 'F' ? CODE_FAIL
							: *marks == '?' ? CODE_INCONCLUSIVE
									: CODE_FLAKYPASS;
	return track;
}

TEST(a_break_and_its_fix_are_not_flakiness)
{
	static const struct {
		const char *marks;
		bool flaky, often_inconclusive;
		size_t failing_since;
	} cases[] = {
		{".....", false, false, 5},      {"FFFF", false, false, 0},
		{"...FFF", false, false, 3},     {"F...", false, false, 4},
		{"..FFF..", false, false, 7},    {"..F..", true, false, 5},
		{".FF..FF", true, false, 5},     {"..r..", true, false, 5},
		{".?F?.", true, true, 5},        {"?", false, false, 1},
		{"??........", false, true, 10}, {"??.........", false, false, 11},
		{".?F?F?", false, true, 2},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct track track = track_of(cases[i].marks);

		if (track_is_flaky(&track) != cases[i].flaky ||
		    track_is_often_inconclusive(&track) != cases[i].often_inconclusive ||
		    track_failing_since(&track) != cases[i].failing_since)
			fail_msg("%s is misjudged", cases[i].marks);
		track_clear(&track);
	}
}

TEST(runs_in_any_order_settle_into_each_once)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		struct track track = {0};
		struct trend *trend = APPEND(track.trends, track.trend_count);
		bool recorded[20] = {0};
		size_t place = 0;

		for (uint32_t i = 0; i < 30; i++) {
			uint32_t night = random_below(&seed, COUNT_OF(recorded));

			recorded[night] = true;
			APPEND(track.runs, track.count)->time_unix_s = night;
			*APPEND(trend->points, trend->count) =
				(struct trend_point){.value = night, .run = i};
		}
		track_settle(&track);
		for (size_t night = 0; night < COUNT_OF(recorded); night++) {
			if (!recorded[night])
				continue;
			assert_near(track.runs[place].time_unix_s, (double)night, 0);
			assert_near(trend->points[place].value, (double)night, 0);
			assert_int_equal(trend->points[place].run, place);
			place++;
		}
		assert_int_equal(track.count, place);
		assert_int_equal(trend->count, place);
		track_clear(&track);
	}
}

TEST(known_series_have_known_changes)
{
	static const struct {
		double values[12];
		size_t count, at[2];
	} cases[] = {
		{{7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7}, 0, {0}},
		{{0}, 0, {0}},
		{{7, 7, 7, 7, 7, 70, 7, 7, 7, 7, 70, 70}, 0, {0}},
		{{7, 7, 7, 7, 7, 7, 7, 7, 7, 8, 8, 8}, 1, {9}},
		{{0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1}, 1, {5}},
		{{-3, -3, -3, -3, 1e300, 1e300, 1e300, 1e300, 1e300, 1e300, 1e300, 1e300}, 1, {4}},
		{{100, 101, 99, 150, 151, 149, 150, 151, 100, 101, 99, 100}, 2, {3, 8}},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct change_points found = change_points_find(cases[i].values, 12);

		if (found.count != cases[i].count ||
		    (found.count > 0 && found.items[0].at != cases[i].at[0]) ||
		    (found.count > 1 && found.items[1].at != cases[i].at[1]))
			fail_msg("case %zu has %zu changes", i, found.count);
		free(found.items);
	}
}

/* 2% of normal noise. A share of the runs is also 10% to 100% slow. */
static struct change_points search_series(uint64_t *seed, size_t at, double step, double outliers)
{
	double values[RUNS];

	for (size_t i = 0; i < RUNS; i++) {
		double radius = sqrt(-2 * log(random_fraction(seed)));
		double noise = 0.02 * radius * cos(2 * M_PI * random_fraction(seed));

		values[i] = (i < at ? 1 : 1 + step) * (1 + noise);
		if (random_fraction(seed) < outliers)
			values[i] *= 1.1 + 0.9 * random_fraction(seed);
	}
	return change_points_find(values, RUNS);
}

static void rate_changes(uint64_t seed, double outliers, size_t least_percent)
{
	size_t false_changes = 0, found_once = 0, within_one = 0, within_slack = 0;

	for (int i = 0; i < SERIES; i++) {
		size_t at = 10 + random_below(&seed, RUNS - 19);
		struct change_points steady = search_series(&seed, 0, 0, outliers);
		struct change_points found = search_series(&seed, at, 0.05, outliers);

		false_changes += steady.count;
		if (found.count == 1) {
			size_t error = (size_t)labs((long)found.items->at - (long)at);

			found_once++;
			within_one += error <= 1;
			within_slack += error <= found.items->slack;
		}
		free(steady.items);
		free(found.items);
	}
	assert_true(100 * false_changes <= SERIES);
	assert_true(100 * within_one >= least_percent * SERIES);
	assert_true(10 * within_slack >= 9 * found_once);
}

/* An outlier beside a step hides on which side it lies, from any method. */
TEST(steps_are_placed_and_noise_is_no_step)
{
	rate_changes(1, 0, 94);
	rate_changes(2, 0.05, 92);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_break_and_its_fix_are_not_flakiness),
		cmocka_unit_test(runs_in_any_order_settle_into_each_once),
		cmocka_unit_test(known_series_have_known_changes),
		cmocka_unit_test(steps_are_placed_and_noise_is_no_step),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
