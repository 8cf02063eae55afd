/* The parts of reporting that decide something. Golden files pin the formats, in tests/cli. */
#include "console/explain.h"
#include "console/explain_samples.h"
#include "console/suggest.h"
#include "record/fields.h"
#include "record/json_read.h"
#include "record/legible.h"
#include "record/metrics.h"
#include "script/step.h"
#include "testing.h"

#include <jansson.h>
#include <stdlib.h>

static size_t member_size(const struct field *field)
{
	switch (field->kind) {
	case FIELD_BOOL:
		return sizeof(bool);
	case FIELD_UNSIGNED:
	case FIELD_ENUM:
		return sizeof(unsigned);
	case FIELD_TEXTS:
		return sizeof(struct strlist);
	case FIELD_OBJECT:
		return field->shape->size;
	default:
		return sizeof(double);
	}
}

/* Padding never fills an aligned word, so a word that no row touches is a forgotten member. */
static void assert_covered(const struct shape *shape)
{
	bool touched[128] = {0};

	assert_true(shape->count <= 64 && shape->size <= 8 * sizeof(touched));
	for (size_t i = 0; i < shape->count; i++) {
		const struct field *field = &shape->fields[i];

		for (size_t at = 0; at < member_size(field); at++)
			touched[(field->offset + at) / 8] = true;
		if (field->kind == FIELD_ARRAY)
			touched[field->count_offset / 8] = true;
		if (field->shape)
			assert_covered(field->shape);
	}
	for (size_t word = 0; word < shape->size / 8; word++)
		if (!touched[word])
			fail_msg("fields.c lacks the member at offset %zu of the struct with '%s'",
				 8 * word, shape->fields[shape->count - 1].key);
}

TEST(the_tables_list_every_member)
{
	assert_covered(&result_shape);
	assert_covered(&host_shape);
}

static void load_fixture(struct run_record *run)
{
	FILE *file = fopen("tests/fixtures/result-v1.json", "re");
	struct error err;

	assert_non_null(file);
	assert_int_equal(json_read(file, "fixture", run, &err), 0);
	fclose(file);
}

static char *described(const struct result *result)
{
	struct buf text = {0};

	buf_printf(&text, "%s %s %g\n", result->path, result->output, result->elapsed_s);
	explain_result(&text, result, result->file, NULL);
	for (size_t i = 0; i < result->measurement_count; i++)
		explain_samples(&text, &result->measurements[i]);
	return buf_detach(&text);
}

TEST(a_result_crosses_between_processes_whole_or_not_at_all)
{
	struct run_record run = {0};

	load_fixture(&run);
	assert_int_equal(run.count, 10);
	for (size_t i = 0; i < run.count; i++) {
		struct buf bytes = {0};
		struct result copy;
		struct error err;

		result_encode(&run.results[i], &bytes);
		assert_int_equal(result_decode(&copy, bytes.data, bytes.length, &err), 0);

		char *before = described(&run.results[i]), *after = described(&copy);

		assert_string_equal(after, before);
		free(before);
		free(after);
		result_clear(&copy);
		for (size_t cut = 0; cut < bytes.length; cut++)
			assert_int_equal(result_decode(&copy, bytes.data, cut, &err), -1);
		buf_clear(&bytes);
	}
	run_record_clear(&run);
}

TEST(odd_bytes_are_spelt_out)
{
	static const char *const cases[][2] = {
		{"caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x95\x91",
		 "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x95\x91"},
		{"caf\xe9", "caf\\xe9"},
		{"\x1b[0m\t\n", "\\x1b[0m\t\n"},
		{"\xc0\x80", "\\xc0\\x80"},                   /* overlong */
		{"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
		{"\xef\xbf\xbe", "\\xef\\xbf\\xbe"},          /* not allowed in XML */
		{"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past the last character */
		{"\xe2\x82", "\\xe2\\x82"},                   /* cut short */
	};
	struct buf out = {0};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(legible(&out, cases[i][0], CONTROLS_LAYOUT), cases[i][1]);
	assert_string_equal(legible(&out, "a\nb", CONTROLS_NONE), "a\\x0ab");
	assert_string_equal(legible(&out, "a\x1b", CONTROLS_ALL), "a\x1b");
	buf_clear(&out);
}

TEST(any_bytes_become_utf8)
{
	struct buf out = {0};
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		char bytes[7] = "";

		for (size_t i = 0; i + 1 < sizeof(bytes); i++)
			bytes[i] = (char)(0x80 + random_below(&seed, i % 3 ? 0x40 : 0x80));

		json_t *checked = json_string(legible(&out, bytes, CONTROLS_ALL));

		assert_non_null(checked);
		json_decref(checked);
	}
	buf_clear(&out);
}

TEST(a_stress_run_keeps_its_worst_repetition)
{
	static const enum code codes[] = {CODE_PASS, CODE_FAIL, CODE_INCONCLUSIVE, CODE_FLAKYPASS,
					  CODE_SKIPPED};
	struct result whole = {.suite = xstrdup("suite"), .path = xstrdup("path")};

	for (size_t i = 0; i < COUNT_OF(codes); i++)
		result_fold(&whole, &(struct result){.code = codes[i],
						     .elapsed_s = 1,
						     .output = xstrdup(code_name(codes[i]))});
	assert_string_equal(whole.path, "path");
	assert_string_equal(whole.output, "FAIL");
	assert_memory_equal(&whole.tally, (&(struct tally){4, 1, 1, 1}), sizeof(struct tally));
	assert_near(whole.elapsed_s, 5, 0);
	result_clear(&whole);
}

static struct result undecided(double value, double low, double high)
{
	struct result result = {.code = CODE_INCONCLUSIVE};
	struct measurement *step = APPEND(result.measurements, result.measurement_count);

	*APPEND(step->findings, step->finding_count) =
		(struct finding){.text = xstrdup("a == 5 +- 1"),
				 .code = CODE_INCONCLUSIVE,
				 .measured = true,
				 .bound_low = low,
				 .bound_high = high,
				 .raw = {value, 0, 10},
				 .corrected = {value, 0, 10}};
	return result;
}

TEST(repetitions_that_are_undecided_fail_if_any_estimate_is_outside)
{
	uint64_t seed = 1;

	for (int trial = 0; trial < 500; trial++) {
		struct result whole = {0};
		bool outside = false;

		for (int i = 0; i < 3; i++) {
			double value = 3 + (double)random_below(&seed, 9) / 2;
			struct result next = undecided(value, 4, 6);

			outside |= value < 4 || value > 6;
			result_fold(&whole, &next);
		}
		assert_int_equal(result_fails(&whole, (struct strictness){0}), outside);
		assert_true(result_fails(&whole, (struct strictness){UNDECIDED_FAILS, false}));
		assert_false(result_fails(&whole, (struct strictness){UNDECIDED_PASSES, true}));
		result_clear(&whole);
	}
}

TEST(headroom_is_to_the_nearer_bound)
{
	assert_near(headroom(8, -INFINITY, 10), 0.2, 1e-12);
	assert_near(headroom(12, -INFINITY, 10), -0.2, 1e-12);
	assert_near(headroom(11, 10, 20), 0.1, 1e-12);
	assert_near(headroom(19, 10, 20), 0.05, 1e-12);
	assert_true(isnan(headroom(0, 0, 0)));
}

TEST(suggestions_are_round_numbers)
{
	static const struct {
		struct observed observed;
		const char *line;
	} cases[] = {
		{{"wall", DIMENSION_TIME, false, -INFINITY, 1, 0.01, 0.01}, "wall <= 12ms"},
		{{"rate", DIMENSION_COUNT, false, 1, INFINITY, 1990, 2010}, "rate >= 1500"},
		{{"sleep", DIMENSION_TIME, false, 0.005, 0.015, 0.0100, 0.0101},
		 "sleep == 10ms +- 7%"},
		{{"faults", DIMENSION_COUNT, false, 0, 0, 3, 3}, "faults == 3"},
		{{"wall", DIMENSION_COUNT, true, -INFINITY, 9, 0.99, 1.01},
		 "wall <= 1.09 x baseline"},
		{{"max-rss", DIMENSION_BYTES, false, -INFINITY, 1, 0x1p20, 0x1p20},
		 "max-rss <= 1.2MiB"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *line = xasprintf("EXPECT: %s\n", cases[i].line);
		struct buf out = {0};

		suggest_line(&out, &cases[i].observed);
		assert_string_equal(out.data, line);
		buf_clear(&out);
		free(line);
	}
}

TEST(a_suggestion_parses_and_admits_what_was_seen)
{
	uint64_t seed = 2;

	for (int round = 0; round < 5000; round++) {
		double low = pow(10, 15 * random_fraction(&seed) - 9);
		unsigned sides = 1 + random_below(&seed, 3);
		struct observed observed = {
			.left = "metric",
			.dimension = random_below(&seed, 4),
			.bound_low = sides & 1 ? low * random_fraction(&seed) : -INFINITY,
			.bound_high = sides & 2 ? low * (1 + random_fraction(&seed)) : INFINITY,
			.low = low,
			.high = low * (1 + pow(random_fraction(&seed), 4)),
		};
		struct buf line = {0};
		struct error err;
		struct step step;

		suggest_line(&line, &observed);
		buf_truncate(&line, line.length - 1);
		step_init(&step);
		if (step_set(&step, "expect", line.data + strlen("EXPECT: "), 1, &err) < 0)
			fail_msg("%s: %s", line.data, err.text);
		if (step.expectations->low > observed.low ||
		    step.expectations->high < observed.high)
			fail_msg("%s leaves out %g to %g", line.data, observed.low, observed.high);
		step_clear(&step);
		buf_clear(&line);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_tables_list_every_member),
		cmocka_unit_test(a_result_crosses_between_processes_whole_or_not_at_all),
		cmocka_unit_test(odd_bytes_are_spelt_out),
		cmocka_unit_test(any_bytes_become_utf8),
		cmocka_unit_test(a_stress_run_keeps_its_worst_repetition),
		cmocka_unit_test(repetitions_that_are_undecided_fail_if_any_estimate_is_outside),
		cmocka_unit_test(headroom_is_to_the_nearer_bound),
		cmocka_unit_test(suggestions_are_round_numbers),
		cmocka_unit_test(a_suggestion_parses_and_admits_what_was_seen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
