#include "testing.h"

#include "base/buf.h"
#include "measure/readings.h"

#include <stdlib.h>

static const struct source lines = {.kind = SOURCE_LINES};
static const struct source benchmark = {.kind = SOURCE_GOOGLE_BENCHMARK};
static const struct source branches = {.kind = SOURCE_BRANCH_STACKS, .argument = "0x4020-4000"};

static struct source pattern(char *text, const char *unit)
{
	struct source source = {.kind = SOURCE_PATTERN, .argument = text};
	struct error err;

	assert_int_equal(unit_parse(unit, &source.unit, &err), 0);
	return source;
}

static struct readings parse(struct source source, const char *text, size_t length)
{
	struct readings readings;
	struct error err;

	if (readings_parse(&readings, &source, text, length, &err) < 0)
		fail_msg("%s", err.text);
	return readings;
}

/* `expected` lists the values, with | between records. `why` is part of the one broken record's
 * cause, or NULL. */
static void check(struct source source, const char *text, const char *expected, const char *why)
{
	struct readings readings = parse(source, text, strlen(text));
	struct buf found = {0};

	for (size_t i = 0; i < readings.count; i++) {
		const struct reading *item = &readings.items[i];

		if (i)
			buf_add_text(&found, item->record == item[-1].record ? ", " : " | ");
		buf_printf(&found, "%s %s", readings.names.items[item->name],
			   quantity_text(item->quantity.value, item->quantity.dimension).text);
	}
	if (strcmp(buf_text(&found), expected) != 0 || readings.broken != (why != NULL))
		fail_msg("'%s' gave '%s' and %zu broken: %s", text, buf_text(&found),
			 readings.broken, readings.broken ? readings.first_broken : "");
	if (why)
		assert_contains(readings.first_broken, why);
	buf_clear(&found);
	readings_clear(&readings);
}

static void check_refused(struct source source, const char *text, const char *cause)
{
	struct readings readings;
	struct error err;

	assert_int_equal(readings_parse(&readings, &source, text, strlen(text), &err), -1);
	assert_contains(err.text, cause);
	assert_int_equal(readings.count, 0);
}

TEST(sample_lines_as_programs_print_them)
{
	check(lines, "", "", NULL);
	check(lines, "hello\nlull-sample: a 1.5ms\n\nlull-sample: b 7\nlull-sample: a 2e3 us\n",
	      "a 1.5 ms | b 7 | a 2 ms", NULL);
	check(lines, "\xef\xbb\xbflull-sample: a 3\u00b5s\r\n \tlull-sample:a\t-2 ns \r\n",
	      "a 3 us | a -2 ns", NULL);
	check(lines, "lull-sample: n 12", "n 12", NULL);
	check(lines, "lull-sample: a 1s\nlull-sample: a 2s", "a 1 s | a 2 s", NULL);
}

TEST(broken_sample_lines_are_dropped_and_explained)
{
	static const char *const cases[][2] = {
		{"lull-sample: a 12Warning: lost\n", "line 2 of the output: unknown unit"},
		{"lull-sample: a 1,5ms\n", "comma"},
		{"lull-sample: a nan\n", "not a number"},
		{"lull-sample: a 1e999ms\n", "too large"},
		{"lull-sample: a 18446744073709551615ns\n", "overflowed"},
		{"lull-sample: a\n", "no value"},
		{"lull-sample: a(1) 2ms\n", "not a name"},
		{"lull-sample: a 1lull-sample: a 2ms\n", "unknown unit"},
		{"echo lull-sample: a 2ms\n", "does not start"},
		{"lull-sample: a 12\n", "lacks the unit"},
		{"lull-sample: a 12", "may be cut"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *text = xasprintf("lull-sample: a 5ms\n%s", cases[i][0]);

		check(lines, text, "a 5 ms", cases[i][1]);
		free(text);
	}
}

TEST(a_nul_ends_neither_a_number_nor_the_output)
{
	static const char text[] = "lull-sample: a 1\0002\nlull-sample: a 3\n";
	struct readings readings = parse(lines, text, sizeof(text) - 1);

	assert_int_equal(readings.broken, 1);
	assert_int_equal(readings.count, 1);
	assert_near(readings.items[0].quantity.value, 3, 0);
	readings_clear(&readings);
}

#define REGION "lull-region/1 k wall=3000000 cpu=5000000 "

TEST(a_region_is_one_record_with_evidence)
{
	const char *text = REGION "delay=1000 threads=2 vol=3 invol=4 r00c0:c=1=77 end\n"
				  "working..." REGION "threads=1 vol=0 invol=0 end";
	struct readings readings = parse(lines, text, strlen(text));
	const struct region_evidence *evidence = &readings.items[0].evidence;

	check(lines, text, "k 3 ms, k.cpu 5 ms, k.r00c0:c=1 77 | k 3 ms, k.cpu 5 ms", NULL);
	assert_int_equal(evidence->threads, 2);
	assert_near(evidence->cpu_s, 5e-3, 0);
	assert_near(evidence->delay_s, 1e-6, 0);
	assert_near(evidence->voluntary_switches, 3, 0);
	assert_near(evidence->involuntary_switches, 4, 0);
	assert_int_equal(readings.items[1].evidence.threads, 0);
	assert_true(isnan(readings.items[3].evidence.delay_s));
	readings_clear(&readings);
}

TEST(a_broken_region_gives_nothing)
{
	check(lines, REGION "threads=1 vol=0 invol=0 cycles=- end\n", "", "multiplexed");
	check(lines, REGION "threads=1 vol=0 invol=0 cycles=18446744073709551615 end\n", "",
	      "not a count");
	check(lines, REGION "threads=1 vol=-1 invol=0 end\n", "", "not a count");
	check(lines, REGION "threads=0 vol=0 invol=0 end\n", "", "0 threads");
	check(lines, REGION "vol=0 invol=0 end\n", "", "in place of 'threads'");
	check(lines, REGION "threads=1 vol=0 invol=0 end 5\n", "", "spliced");
	check_refused(lines, "lull-region/2 k end\n", "version 2");

	const char *whole = REGION "delay=1000 threads=2 vol=3 invol=4 cycles=77 end";

	for (size_t length = strlen("lull-region/"); length < strlen(whole); length++) {
		char *cut = xasprintf("%.*s\n", (int)length, whole);

		check(lines, cut, "", "line 1");
		free(cut);
	}
}

TEST(each_match_of_a_pattern_is_a_record)
{
	check(pattern("^get (?<get>\\S+)(?: put (?<put>\\S+))?$", "us"),
	      "get 1.5 put 2\r\nnoise\r\nget 3ms\r\n", "get 1.5 us, put 2 us | get 3 ms", NULL);
	check(pattern("(?<a>\\d+),(?<b>\\d+)", ""), "1,2 3,4\n", "a 1, b 2 | a 3, b 4", NULL);
	check(pattern("a=(?<t>\\d+)|b=(?<t>\\d+)", "ms"), "a=1ms, b=2.\n", "t 1 ms | t 2 ms", NULL);
	check(pattern("(?<t>\\d*)", ""), "x 1 y\n", "t 1", NULL);
	check(pattern("(?<t>\\d+) ms", "ms"), "run-5 ms, done...6 ms", "t 5 ms | t 6 ms", NULL);
	check(pattern("per_snippet_value: (?<latency>[^ ,]+)", "cycles"),
	      "measurements:\n  - { key: latency, value: 1.0058, per_snippet_value: 3.0174, "
	      "validation_counters: {} }\n",
	      "latency 3.017 cycles", NULL);
}

TEST(a_pattern_never_reads_half_a_number)
{
	static const char *const tails[] = {"12.5", "1,5", "1e6", "12Warning: lost", "12us"};
	static const char *const heads[] = {"12.5", "1,5", "1e5", "1e-5", "-5", ".5"};

	for (size_t i = 0; i < COUNT_OF(tails); i++) {
		char *text = xasprintf("t=%s\nt=7\n", tails[i]);

		check(pattern("t=(?<t>\\d+)", "ms"), text, "t 7 ms", "only a part");
		free(text);
	}
	for (size_t i = 0; i < COUNT_OF(heads); i++) {
		char *text = xasprintf("took %s ms\n7 ms\n", heads[i]);

		check(pattern("(?<t>\\d+) ms", "ms"), text, "t 7 ms", heads[i]);
		free(text);
	}
	check(pattern("t=(?<t>\\d+)", ""), "t=100\nt=1", "t 100", "may be cut");
	check(pattern("(?<a>\\S+) (?<b>\\S+)", ""), "1 oops\n2 3\n", "a 2, b 3", "not a number");
	check(pattern("(?<a>\\d+)", ""), "18446744073709551615\n", "", "overflowed");
}

TEST(bad_patterns_are_refused)
{
	char *spaces = xasprintf("%*s", 1 << 20, "");

	check_refused(pattern("(?<a>(?s).*+)[ab]|c", ""), spaces, "too much work");
	free(spaces);
	check_refused(pattern("(\\d+)", ""), "1", "names no metric");
	check_refused(pattern("(?<a>", ""), "1", "bad regular expression");
	check_refused(pattern("(?<a>(1+)+)$", ""), "1111111111111111111111111111111111111x",
		      "too much work");
}

#define REPORT(rows)                                                                               \
	"{\"context\": {\"caches\": [{\"level\": 1}]},\n\"benchmarks\": [\n" rows "]}\n"
#define ROW(name, more)                                                                            \
	"{\"name\": \"" name "\", \"threads\": 1, \"real_time\": 2.5e+01, \"cpu_time\": 20, "      \
	"\"time_unit\": \"us\"" more "},\n"
#define GOOD "a 25 us, a.cpu 20 us"

TEST(google_benchmark_rows)
{
	check(benchmark, "hello\n" REPORT(ROW("Sort<int, 2>/8", ", \"hits\": 3")),
	      "Sort_int__2_/8 25 us, Sort_int__2_/8.cpu 20 us, Sort_int__2_/8.hits 3", NULL);
	check(benchmark,
	      REPORT(ROW("a", "") "chatter\n" ROW(
		      "a_cv", ", \"run_type\": \"aggregate\", \"x\": NaN")) REPORT(ROW("a", "")),
	      GOOD " | " GOOD, NULL);
	check_refused(benchmark, "BM_Sort 25 ns\n", "--benchmark_format=json");
	check_refused(benchmark, REPORT(ROW("a_mean", ", \"aggregate_name\": \"mean\"")),
		      "aggregates");
}

TEST(a_broken_benchmark_row_costs_only_itself)
{
	check(benchmark, REPORT(ROW("b", ", \"rate\": -Infinity") ROW("a", "")), GOOD,
	      "not finite");
	check(benchmark, REPORT(ROW("b", ", \"n\": 1Warning: x\n2") ROW("a", "")), GOOD,
	      "not JSON");
	check(benchmark, REPORT("{\"name\": \"b\", \"real_time\": 2" ROW("a", "")), GOOD,
	      "not JSON");
	check(benchmark, REPORT("{\"name\": \"b\", \"real_time\": NaN}," ROW("a", "")), GOOD,
	      "real_time");
	check(benchmark,
	      REPORT(ROW("b", ", \"error_occurred\": true, \"error_message\": \"no disk\"")), "",
	      "no disk");
	check(benchmark, REPORT(ROW("b", ", \"skipped\": true")), "", "skipped");
	check(benchmark, "{\"benchmarks\": [" ROW("a", "") "{\"name\": \"a\", \"real_time\": 2",
	      GOOD, "not JSON");
}

#define STACK                                                                                      \
	"    4008 0x4020/0x4000/P/-/-/7/COND/-  0x4020/0x4000/MN/X/A/12/  0x5000/0x4010/-/-/-/0 "  \
	"\n"
#define STACK_VALUES "branch-cycles 7 cycles, branch-cycles 12 cycles"

TEST(branch_stacks)
{
	check(branches, "PERF_RECORD_MMAP2 1/1: [0x4000(0x1000) @ 0]: r-xp /a\n\t4008\n\n" STACK,
	      STACK_VALUES, NULL);
	check(branches, " 0x4020/0x4000/P/-/-/9\n0x4020/0x4001/P/-/-/3\n", "branch-cycles 9 cycles",
	      NULL);
	check_refused((struct source){.kind = SOURCE_BRANCH_STACKS, .argument = "main"}, "",
		      "FROM-TO");
}

TEST(a_broken_branch_stack_gives_nothing)
{
	static const char *const cases[][2] = {
		{"0x4020/0x40\n", "not a branch entry"},
		{"0x4020/0x4000/P/-/-/3x\n", "not a branch entry"},
		{"0x10000000000004020/0x4000/P/-/-/3\n", "not a branch entry"},
		{"0x5000/0x4021/P/-/-/3\n", "0x4021-0x4020 is impossible"},
		{"0x1/0x0/P/-/-/1 0x1/0xffffffffffffffff/P/-/-/3\n", "impossible"},
		{"0x4020/0x4000/P/-/-/18446744073709551615\n", "overflowed"},
		{"0x4020/0x4000/P/-/-/65535\n", "overflowed"},
		{"0x4020/0x4000/P/-/-/0\n", "no cycles"},
		{"0x4020/0x4000/P/-/-/1", "may be cut"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *text = xasprintf(STACK "4008 0x4020/0x4000/P/-/-/99 %s", cases[i][0]);

		check(branches, text, STACK_VALUES, cases[i][1]);
		free(text);
	}
}

TEST(a_warning_spliced_anywhere_costs_exactly_its_record)
{
	const char *record = "    4008 0x4020/0x4000/P/-/-/111  0x4020/0x4000/P/-/-/222/COND \n";

	for (int at = 1; record[at]; at++) {
		char *text = xasprintf("%.*sWarning:\nProcessed 10 events and lost 1 chunks!\n\n"
				       "Check IO/CPU overload!\n\nWarning:\n"
				       "3 out of order events recorded.\n%s" STACK,
				       at, record, record + at);

		check(branches, text, STACK_VALUES, "spliced");
		free(text);
	}
	check(branches, "4008 0x40Warning:\nlost 1 chunks!\n" STACK, STACK_VALUES, "spliced");
}

TEST(limits)
{
	struct buf text = {0};

	for (int i = 0; i < READING_LIMIT; i++)
		buf_printf(&text, "lull-sample: m%d 1\n", i % METRIC_NAME_LIMIT);

	struct readings readings = parse(lines, text.data, text.length);

	assert_int_equal(readings.count, READING_LIMIT);
	assert_int_equal(readings.names.count, METRIC_NAME_LIMIT);
	assert_string_equal(readings.names.items[readings.items[1007].name], "m7");
	readings_clear(&readings);
	buf_add_text(&text, "lull-sample: m0 1\n");
	check_refused(lines, text.data, "more than 200000 values");
	text.data[strlen("lull-sample: ")] = 'x';
	check_refused(lines, text.data, "more than 1000 different");
	buf_clear(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sample_lines_as_programs_print_them),
		cmocka_unit_test(broken_sample_lines_are_dropped_and_explained),
		cmocka_unit_test(a_nul_ends_neither_a_number_nor_the_output),
		cmocka_unit_test(a_region_is_one_record_with_evidence),
		cmocka_unit_test(a_broken_region_gives_nothing),
		cmocka_unit_test(each_match_of_a_pattern_is_a_record),
		cmocka_unit_test(a_pattern_never_reads_half_a_number),
		cmocka_unit_test(bad_patterns_are_refused),
		cmocka_unit_test(google_benchmark_rows),
		cmocka_unit_test(a_broken_benchmark_row_costs_only_itself),
		cmocka_unit_test(branch_stacks),
		cmocka_unit_test(a_broken_branch_stack_gives_nothing),
		cmocka_unit_test(a_warning_spliced_anywhere_costs_exactly_its_record),
		cmocka_unit_test(limits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
