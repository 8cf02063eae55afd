/* Wildcards, scans, the pairing of steps, and verdicts on derived figures. */
#include "planning.h"
#include "script/metric_name.h"

#include "compare/counterpart.h"
#include "judge/figure.h"
#include "script/expectation.h"
#include "script/parse.h"

#include <stdlib.h>

TEST(another_metric_on_the_right)
{
	static const struct {
		const char *text, *metric, *against;
		double high;
	} lines[] = {
		{"a/4096 < 12 x a/512", "a/4096", "a/512", 12},
		{"a<int> <= 1.5\u00d7a<std::pair<int, int> >", "a<int>", "a<std::pair<int, int> >",
		 1.5},
		{"a < c", "a", "c", 1},
		{"median(a) < 2 x median(\"b < c\")", "a", "b < c", 2},
		{"a < 2 x BM_baseline", "a", "BM_baseline", 2},
	};
	static const char *const refused[] = {
		"a < 0 x c",         "a < 2 x b*",        "a < 2 x baselin",
		"median(a) < 2 x c", "a < inf",           "a < 1.2.3 x c",
		"growth(a) < 2",     "growth(a, n) < 2s", "max(sim-instructions) < 5"};
	struct expectation line;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		if (expectation_parse(&line, lines[i].text, &err) < 0)
			fail_msg("%s", err.text);
		assert_string_equal(line.metric, lines[i].metric);
		assert_string_equal(line.against, lines[i].against);
		assert_near(line.high, lines[i].high, 0);
		expectation_clear(&line);
	}
	for (size_t i = 0; i < COUNT_OF(refused); i++)
		if (expectation_parse(&line, refused[i], &err) == 0)
			fail_msg("'%s' was taken", refused[i]);
}

TEST(a_star_in_a_type_is_a_pointer)
{
	assert_true(wildcard_matches("BM_*/8", "BM_sort<int>/8"));
	assert_true(wildcard_matches("BM_sort<*>", "BM_sort<int>"));
	assert_true(wildcard_matches("BM_*<char*>", "BM_sort<char*>"));
	assert_false(wildcard_matches("BM_*<char*>", "BM_sort<char16_t>"));
}

TEST(a_scan_repeats_its_step_with_its_settings)
{
	static const struct example examples[] = {
		{"MEASURE: a %{n}\nEXPECT: wall < %{n}s\nLULL-FOR: n = 1..2 7\r\nRUN: b %{n}",
		 "measure a 1 [wall < 1s]|measure a 2 [wall < 2s]|measure a 7 [wall < 7s]|b %{n}"},
		{"DEFINE: %{all} = 3\t4\nMEASURE: a\nLULL-FOR: n=%{all}\nREPEAT: %{n}\nEXPECT: b < "
		 "1",
		 "measure a [b < 1] x3|measure a [b < 1] x4"},
		{"MEASURE: a %{n}\nFOR: n = 1 2\nEXPECT: b < 1",
		 "measure a 1 [b < 1]|measure a 2 [b < 1]"},
		{"LULL-FOR: n = 1\nMEASURE: a", "!a.c:1: FOR: has no step"},
		{"DEFINE: %{n} = 1\nMEASURE: a\nLULL-FOR: n = 1", "!a.c:3: FOR: %{n} is a"},
		{"MEASURE: a\nLULL-FOR: n = 5\nEXPECT: growth(wall, n) < 1", "!two sizes"},
	};
	struct plan_context context = plain_context();

	assert_examples(&context, examples);
}

static void assert_pairs(const char *script, const char *old_script, const char *expected)
{
	struct plan_context context = plain_context();
	struct plan plan, old;
	struct buf pairs = {0};
	struct error err;

	context.comparing = true;
	assert_int_equal(plan_parse(&plan, script, strlen(script), &context, &err), 0);
	assert_int_equal(plan_parse(&old, old_script, strlen(old_script), &context, &err), 0);
	size_t *found = counterparts_find(&plan, &old);

	for (size_t i = 0; i < plan.action_count; i++)
		buf_printf(&pairs, found[i] == NO_MATCH ? "-" : "%zu", found[i]);
	assert_string_equal(buf_text(&pairs), expected);
	free(found);
	buf_clear(&pairs);
	plan_clear(&plan);
	plan_clear(&old);
}

TEST(steps_find_their_counterparts)
{
	assert_pairs("MEASURE: n\nMEASURE: a", "MEASURE: a", "-0");
	assert_pairs("MEASURE: b\nRUN: x\nMEASURE: a", "MEASURE: a\nMEASURE: b", "1-0");
	assert_pairs("MEASURE: a\nMEASURE: a", "MEASURE: a\nRUN: x\nMEASURE: a", "02");
	assert_pairs("MEASURE: a -v\nMEASURE: b", "MEASURE: a\nMEASURE: b", "01");
	assert_pairs("MEASURE: hash\nMEASURE: sort -r big", "MEASURE: sort big", "-0");
	assert_pairs("MEASURE: sort -r big", "MEASURE: hash\nMEASURE: sort big", "1");
	assert_pairs("MEASURE: a\nLULL-FOR: n = 1 5 10", "MEASURE: a\nLULL-FOR: n = 1 10", "0-1");
}

TEST(edited_texts_find_their_originals_in_any_order)
{
	uint64_t seed = 1;

	for (int trial = 0; trial < 200; trial++) {
		struct strlist texts = {0}, old = {0};
		size_t count = 1 + random_below(&seed, 8), shift = random_below(&seed, count);

		for (size_t i = 0; i <= count; i++) {
			char text[41] = "";

			for (size_t j = 0; j + 1 < sizeof(text); j++)
				text[j] = (char)('a' + random_below(&seed, 26));
			strlist_add(i < count ? &old : &texts, text);
		}
		for (size_t i = 0; i < count; i++) {
			strlist_add(&texts, old.items[(i + shift) % count]);
			texts.items[i + 1][random_below(&seed, 40)] = '!';
		}
		size_t *found = likeness_match(&texts, &old, 0.5);

		assert_true(found[0] == NO_MATCH);
		for (size_t i = 0; i < count; i++)
			assert_int_equal(found[i + 1], (i + shift) % count);
		free(found);
		strlist_clear(&texts);
		strlist_clear(&old);
	}
}

TEST(growth_finds_the_exponent_and_its_interval_holds_it)
{
	uint64_t seed = 1;

	for (int trial = 0; trial < 1000; trial++) {
		double exponent = 4 * random_fraction(&seed) - 1, sizes[6];
		size_t count = 2 + random_below(&seed, 5);
		struct estimate exact[6], noisy[6];

		for (size_t i = 0; i < count; i++) {
			sizes[i] = pow(3, (double)i + random_fraction(&seed) / 2);
			double truth = 5 * pow(sizes[i], exponent);
			double seen = truth * (0.91 + 0.2 * random_fraction(&seed));

			exact[i] = (struct estimate){truth, truth, truth};
			noisy[i] = (struct estimate){seen, 0.9 * seen, 1.1 * seen};
		}
		struct estimate growth = figure_growth(sizes, noisy, count);

		assert_near(figure_growth(sizes, exact, count).value, exponent, 1e-9);
		assert_true(growth.low <= exponent && exponent <= growth.high);
		assert_true(growth.high - growth.low < 0.8);
	}
}

TEST(a_ratio_is_judged_by_its_whole_interval)
{
	static const struct {
		struct estimate figure, baseline;
		enum code code;
	} cases[] = {
		{{100, 99, 101}, {100, 99, 101}, CODE_PASS},
		{{104, 103, 105}, {100, 99, 101}, CODE_INCONCLUSIVE},
		{{110, 109, 111}, {100, 99, 101}, CODE_FAIL},
		{{110, -INFINITY, INFINITY}, {100, 99, 101}, CODE_INCONCLUSIVE},
		{{0, 0, 0}, {0, 0, 0}, CODE_PASS},
		{{1, 1, 1}, {0, 0, 0}, CODE_FAIL},
	};
	struct expectation gate = expectation_figure("a", 1);

	expectation_gate(&gate, 0.05, false);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct finding finding;

		figure_judge(&finding, &gate, DIMENSION_COUNT, cases[i].figure, cases[i].baseline,
			     "");
		assert_int_equal(finding.code, cases[i].code);
		finding_clear(&finding);
	}
	expectation_clear(&gate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(another_metric_on_the_right),
		cmocka_unit_test(a_star_in_a_type_is_a_pointer),
		cmocka_unit_test(a_scan_repeats_its_step_with_its_settings),
		cmocka_unit_test(steps_find_their_counterparts),
		cmocka_unit_test(edited_texts_find_their_originals_in_any_order),
		cmocka_unit_test(growth_finds_the_exponent_and_its_interval_holds_it),
		cmocka_unit_test(a_ratio_is_judged_by_its_whole_interval),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
