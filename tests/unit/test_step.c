/* Expectations and the other settings of a step. */
#include "testing.h"

#include "script/expectation.h"
#include "script/step.h"

#include <stdio.h>

static struct error err;

TEST(bounds_are_ranges_in_base_units)
{
	static const struct {
		const char *text;
		double low, high;
		enum dimension dimension;
		bool relative;
	} cases[] = {
		{"wall < 200ms", -INFINITY, 0.2, DIMENSION_TIME, false},
		{"wall>=1.5 s", 1.5, INFINITY, DIMENSION_TIME, false},
		{"wall\t\u2264\t1e3us", -INFINITY, 1e-3, DIMENSION_TIME, false},
		{"sleep == 10ms +- 5%", 0.0095, 0.0105, DIMENSION_TIME, false},
		{"sleep == 10 ms \u00b1 5 %", 0.0095, 0.0105, DIMENSION_TIME, false},
		{"sleep==10ms+/-500\u00b5s", 0.0095, 0.0105, DIMENSION_TIME, false},
		{"sleep == 10ms \xb1 500\xb5s", 0.0095, 0.0105, DIMENSION_TIME, false},
		{"drift == -2ms +- 50%", -0.003, -0.001, DIMENSION_TIME, false},
		{"faults==0", 0, 0, DIMENSION_COUNT, false},
		{"max-rss <= 2 MiB", -INFINITY, 2097152, DIMENSION_BYTES, false},
		{"copy >= 500MB/s", 5e8, INFINITY, DIMENSION_BYTE_RATE, false},
		{"copy >= 2 GiB/s", 0x1p31, INFINITY, DIMENSION_BYTE_RATE, false},
		{"lookups > 1.5 M/s", 1.5e6, INFINITY, DIMENSION_RATE, false},
		{"wall < 3 msec", -INFINITY, 3e-3, DIMENSION_TIME, false},
		{"latency == 3 cycles +- 0.5", 2.5, 3.5, DIMENSION_CYCLES, false},
		{"wall <= 1.05 x baseline", -INFINITY, 1.05, DIMENSION_COUNT, true},
		{"wall > 2\u00d7 Baseline", 2, INFINITY, DIMENSION_COUNT, true},
		{"wall < baseline", -INFINITY, 1, DIMENSION_COUNT, true},
		{"wall == 2x baseline +- 10%", 1.8, 2.2, DIMENSION_COUNT, true},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct expectation parsed;

		if (expectation_parse(&parsed, cases[i].text, &err) < 0)
			fail_msg("%s", err.text);
		assert_near(parsed.low, cases[i].low, 1e-12);
		assert_near(parsed.high, cases[i].high, 1e-12);
		assert_int_equal(parsed.dimension, cases[i].dimension);
		assert_int_equal(parsed.relative, cases[i].relative);
		assert_string_equal(parsed.text, cases[i].text);
		expectation_clear(&parsed);
	}
}

TEST(left_sides_name_a_metric_and_a_statistic)
{
	static const struct {
		const char *left, *metric;
		enum statistic statistic;
		double percentile;
	} cases[] = {
		{"wall", "wall", STAT_MEAN, 0},
		{"mean(wall)", "wall", STAT_MEAN, 0},
		{"Median ( wall )", "wall", STAT_MEDIAN, 0},
		{"min(x)", "x", STAT_MIN, 0},
		{"max(max-rss)", "max-rss", STAT_MAX, 0},
		{"stddev(x)", "x", STAT_STDDEV, 0},
		{"min-variance(x)", "x", STAT_MIN_VARIANCE, 0},
		{"p99.9(x)", "x", STAT_PERCENTILE, 99.9},
		{"p90", "p90", STAT_MEAN, 0},
		{"skl::uops_issued:any:k:c=1", "skl::uops_issued:any:k:c=1", STAT_MEAN, 0},
		{"BM_sort/1024/threads:2", "BM_sort/1024/threads:2", STAT_MEAN, 0},
		{"BM_x<std::map<int, int>>", "BM_x<std::map<int, int>>", STAT_MEAN, 0},
		{"BM_x<void(int)>/8", "BM_x<void(int)>/8", STAT_MEAN, 0},
		{"p50(BM_x<int>)", "BM_x<int>", STAT_PERCENTILE, 50},
		{"max(\"a < (b\")", "a < (b", STAT_MAX, 0},
		{"gr\u00f6\u00dfe", "gr\u00f6\u00dfe", STAT_MEAN, 0},
	};
	static const char *const operators[] = {"<", "<=", ">", ">=", "=="};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		for (size_t relation = 0; relation < COUNT_OF(operators); relation++) {
			struct expectation parsed;
			char text[100];

			snprintf(text, sizeof(text), "%s%s5", cases[i].left, operators[relation]);
			if (expectation_parse(&parsed, text, &err) < 0)
				fail_msg("%s", err.text);
			assert_string_equal(parsed.left, cases[i].left);
			assert_string_equal(parsed.metric, cases[i].metric);
			assert_int_equal(parsed.statistic, cases[i].statistic);
			assert_near(parsed.percentile, cases[i].percentile, 0);
			assert_int_equal(parsed.relation, relation);
			expectation_clear(&parsed);
		}
	}
}

TEST(mistakes_name_their_cause)
{
	static const char *const cases[][3] = {
		{"expect", "", "compares nothing"},
		{"expect", "wall = 5ms", "compares nothing"},
		{"expect", "wall != 5ms", "compares nothing"},
		{"expect", "wall => 5ms", "write one of <"},
		{"expect", "1ms < wall < 5ms", "a range takes two lines"},
		{"expect", "< 5ms", "metric is missing"},
		{"expect", "wall <", "value is missing"},
		{"expect", "wall time < 5ms", "double quotes"},
		{"expect", "wall < 1,5ms", "decimal point"},
		{"expect", "wall < 5 parsecs", "unknown unit 'parsecs'"},
		{"expect", "wall < inf", "not a number"},
		{"expect", "wall < 1e400s", "too large"},
		{"expect", "wall < 5ms +- 1%", "== only"},
		{"expect", "wall == 5ms +-", "tolerance is missing"},
		{"expect", "wall == 5ms +- 1", "mismatched dimensions"},
		{"expect", "wall == 5ms +- 1KiB", "mismatched dimensions"},
		{"expect", "wall == 5ms +- -1ms", "negative"},
		{"expect", "wall == 5ms +- 2,5%", "decimal point"},
		{"expect", "medain(wall) < 5ms", "did you mean 'median'"},
		{"expect", "average(wall) < 5ms", "use mean, median"},
		{"expect", "p0(wall) < 5ms", "not a percentile"},
		{"expect", "p101(wall) < 5ms", "not a percentile"},
		{"expect", "p90(wall < 5ms", "does not end in ')'"},
		{"expect", "wall < baseline x 2", "factor first"},
		{"expect", "wall < 2 baseline", "write a factor"},
		{"expect", "wall < 2ms x baseline", "without a unit"},
		{"validate", "max(faults) == 0", "no statistic"},
		{"validate", "faults < 2 x baseline", "no baseline"},
		{"baseline", " ", "command is missing"},
		{"repeat", "0", "from 1"},
		{"repeat", "20..10", "rising"},
		{"repeat", "10-20", "MIN..MAX"},
		{"repeat", "100001", "limit of 100000"},
		{"warmup", "-1", "from 0"},
		{"trim", "worst 10", "not a percentage"},
		{"trim", "both 100%", "leaves no sample"},
		{"trim", "lowest 5%", "worst, both, high or low"},
		{"samples", "/(?<t>\\d+)", "closing '/'"},
		{"samples", "/(\\d+)/ ms", "named group"},
		{"samples", "/(?<t>\\d+/ ms", "bad regular expression"},
		{"samples", "/(?<t>\\d+)/ hours", "unknown unit"},
		{"samples", "perf-brstack 0x10", "two hexadecimal addresses"},
		{"samples", "gbench", "unknown source"},
		{"colour", "red", "not a setting"},
	};
	struct step step;

	step_init(&step);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		if (step_set(&step, cases[i][0], cases[i][1], 1, &err) == 0)
			fail_msg("%s: %s was accepted", cases[i][0], cases[i][1]);
		assert_contains(err.text, cases[i][2]);
	}
	assert_int_equal(step.expectation_count + step.validation_count, 0);
	step_clear(&step);
}

static void set(struct step *step, const char *keyword, const char *value)
{
	if (step_set(step, keyword, value, 7, &err) < 0)
		fail_msg("%s", err.text);
}

TEST(settings_replace_the_defaults)
{
	struct step step;

	step_init(&step);
	assert_true(step.repeat_min == 10 && step.repeat_max == 100 && step.warmup == 1);
	assert_true(step.trim.side == TRIM_WORST && step.trim.percent == 10);
	set(&step, "REPEAT", "3");
	assert_true(step.repeat_min == 3 && step.repeat_max == 3);
	set(&step, "repeat", "20 .. 200");
	assert_true(step.repeat_min == 20 && step.repeat_max == 200);
	set(&step, "warmup", "0");
	assert_int_equal(step.warmup, 0);
	set(&step, "trim", "Both 12.5 %");
	assert_true(step.trim.side == TRIM_BOTH && step.trim.percent == 12.5);
	set(&step, "trim", "low");
	assert_true(step.trim.side == TRIM_LOW && step.trim.percent == 10);
	set(&step, "trim", "none");
	assert_near(step.trim.percent, 0, 0);
	set(&step, "samples", "/a/b (?<t>\\S+)/ us");
	assert_int_equal(step.source.kind, SOURCE_PATTERN);
	assert_string_equal(step.source.argument, "a/b (?<t>\\S+)");
	assert_near(step.source.unit.value, 1e-6, 0);
	set(&step, "samples", "perf-brstack 0x40a-40B");
	assert_int_equal(step.source.kind, SOURCE_BRANCH_STACKS);
	assert_string_equal(step.source.argument, "0x40a-40B");
	set(&step, "samples", "google-benchmark");
	assert_int_equal(step.source.kind, SOURCE_GOOGLE_BENCHMARK);
	set(&step, "expect", "wall\u00a0<\u00a010\u00a0ms");
	assert_true(step.expectations[0].high == 0.01 && step.expectations[0].line == 7);
	step_clear(&step);
}

TEST(a_step_needs_something_to_judge)
{
	struct step step;

	step_init(&step);
	assert_int_equal(step_check(&step, &err), -1);
	assert_contains(err.text, "no EXPECT:");
	set(&step, "expect", "wall < 2 x baseline");
	assert_int_equal(step_check(&step, &err), -1);
	assert_contains(err.text, "needs a BASELINE:");
	set(&step, "baseline", "true");
	assert_int_equal(step_check(&step, &err), 0);
	while (step.validation_count < VALIDATION_LIMIT)
		set(&step, "validate", "faults == 0");
	assert_int_equal(step_set(&step, "validate", "faults == 0", 1, &err), -1);
	assert_contains(err.text, "limit of 8");
	step_clear(&step);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bounds_are_ranges_in_base_units),
		cmocka_unit_test(left_sides_name_a_metric_and_a_statistic),
		cmocka_unit_test(mistakes_name_their_cause),
		cmocka_unit_test(settings_replace_the_defaults),
		cmocka_unit_test(a_step_needs_something_to_judge),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
