#include "testing.h"

#include "base/buf.h"
#include "samples/parse.h"
#include "samples/readings.h"

#include <stdlib.h>

static const struct sample_source lines = {.kind = SOURCE_LINES};
static const struct sample_source benchmark = {.kind = SOURCE_GOOGLE_BENCHMARK};
static const struct sample_source branches = {.kind = SOURCE_BRANCH_STACKS,
					      .argument = "0x4020-4000"};

static struct sample_source pattern(char *text, const char *unit)
{
	struct sample_source source = {.kind = SOURCE_PATTERN, .argument = text};
	struct error err;

	assert_int_equal(unit_parse(unit, &source.unit, &err), 0);
	return source;
}

/* What the step's one EXPECT line names. While that is NULL, the step uses every metric. */
static char *judged;

static enum code try_parse(struct readings *readings, struct sample_source source, const char *text,
			   size_t length, struct error *err)
{
	struct expectation line = {.metric = judged, .wildcard = judged && strchr(judged, '*')};
	struct step step = {.expectations = &line,
			    .expectation_count = judged != NULL,
			    .source = source,
			    .gate.on = !judged};

	return readings_parse(readings, &step, text, length, err);
}

static struct readings parse(struct sample_source source, const char *text, size_t length)
{
	struct readings readings;
	struct error err;

	if (try_parse(&readings, source, text, length, &err) != CODE_PASS)
		fail_msg("'%.200s': %s", text, err.text);
	return readings;
}

/* `expected` lists the values, with | between records. `why` is part of the one broken record's
 * cause, or NULL. */
static void check(struct sample_source source, const char *text, const char *expected,
		  const char *why)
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

static void check_fault(struct sample_source source, const char *text, enum code code,
			const char *cause)
{
	struct readings readings;
	struct error err;

	if (try_parse(&readings, source, text, strlen(text), &err) != code)
		fail_msg("'%.200s' lacks the fault '%s'", text, cause);
	assert_contains(err.text, cause);
	assert_int_equal(readings.count, 0);
}

static void check_refused(struct sample_source source, const char *text, const char *cause)
{
	check_fault(source, text, CODE_UNRESOLVED, cause);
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

TEST(a_sample_may_follow_other_text_and_have_any_name)
{
	check(lines, "...lull-sample: a 1ms\n[1,0]<stdout>:lull-sample: a 2ms\n", "a 1 ms | a 2 ms",
	      NULL);
	check(lines, "\x1b[32mlull-sample: a \x1b[1m1ms\x1b[0m\n50%\rlull-sample: a 2ms\rdone\n",
	      "a 1 ms | a 2 ms", NULL);
	check(lines, "lull-sample: BM_sort<int>/1024 30 ms\nlull-sample: map<int, long> 1\n",
	      "BM_sort<int>/1024 30 ms | map<int, long> 1", NULL);
	check(lines, "lull-sample: \"cold start\" 2 s\nlull-sample: a<b 3\nlull-sample: f(1) 4\n",
	      "cold start 2 s | a<b 3 | f(1) 4", NULL);
}

TEST(figures_as_tools_print_them)
{
	static const char *const cases[][2] = {
		{"1,234,567", "1234567"},
		{"1.234.567", "1234567"},
		{"1,234.25 KiB", "1.205 MiB"},
		{"1.234,5 us", "1.234 ms"},
		{"1'234'567", "1234567"},
		{"12_000", "12000"},
		{"12\u202f345 ns", "12.35 us"},
		{"1,5ms", "1.5 ms"},
		{"0,125 s", "125 ms"},
		{"1234,567 us", "1.235 ms"},
		{".5s", "500 ms"},
		{"1.5D-03 s", "1.5 ms"},
		{"\u22123", "-3"},
		{"250 ns/op", "250 ns"},
		{"2.5 GB/s", "2.5 GB/s"},
		{"0m1.250s", "1.25 s"},
		{"1h2m3s", "3723 s"},
		{"1:02.50", "62.5 s"},
		{"1:00:01", "3601 s"},
		{"5 Seconds.", "5 s"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *text = xasprintf("lull-sample: a %s\n", cases[i][0]);
		char *expected = xasprintf("a %s", cases[i][1]);

		check(lines, text, expected, NULL);
		free(expected);
		free(text);
	}
}

TEST(an_unreadable_value_is_a_fault_only_where_it_is_used)
{
	static const char *const cases[][2] = {
		{"lull-sample: a 1,234ms\n",
		 "line 2 of the output, 'lull-sample: a 1,234ms': the comma"},
		{"lull-sample: a 1,23,4ms\n", "not a number"},
		{"lull-sample: a nan\n", "not a number"},
		{"lull-sample: a 0x10\n", "unknown unit"},
		{"lull-sample: a 2m\n", "unknown unit"},
		{"lull-sample: a 1:02\n", "unknown unit"},
		{"lull-sample: a 1e999ms\n", "overflowed"},
		{"lull-sample: a 18446744073709551615ns\n", "overflowed"},
		{"lull-sample: a\n", "no value"},
		{"lull-sample: a 12\n", "with a unit and without"},
		{"lull-sample: a 12 B\n", "both in seconds and in bytes"},
		{"lull-sample: a 12", "may be cut"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *text = xasprintf("lull-sample: a 5ms\n%s", cases[i][0]);

		judged = "b";
		check(lines, text, "a 5 ms", cases[i][1]);
		judged = "a*";
		check_refused(lines, text, cases[i][1]);
		judged = NULL;
		check_refused(lines, text, cases[i][1]);
		free(text);
	}
}

#define SPLICED "lull-sample: a 12Warning: lost\n"

TEST(spliced_records_are_dropped_unless_they_are_most)
{
	check(lines, "lull-sample: a 5ms\n" SPLICED, "a 5 ms", "spliced");
	check(lines, "lull-sample: a 5ms\nlull-sample: a 1lull-sample: a 2ms\n", "a 5 ms",
	      "spliced");
	check_refused(lines, "lull-sample: a 5ms\n" SPLICED SPLICED, "2 of 3 records of 'a'");
	check_refused(lines, "lull-sample: b 1\nlull-sample: b 1\n" SPLICED,
		      "1 of 1 records of 'a'");
}

TEST(a_nul_ends_neither_a_number_nor_the_output)
{
	static const char text[] = "lull-sample: b 1\0002\nlull-sample: a 3\n";

	judged = "a";
	struct readings readings = parse(lines, text, sizeof(text) - 1);

	judged = NULL;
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
	const struct region *evidence = &readings.items[0].evidence;

	check(lines, text, "k 3 ms, k.cpu 5 ms, k.r00c0:c=1 77 | k 3 ms, k.cpu 5 ms", NULL);
	assert_int_equal(evidence->threads, 2);
	assert_near(evidence->cpu_s, 5e-3F, 0);
	assert_near(evidence->delay_s, 1e-6F, 0);
	assert_near(evidence->voluntary_switches, 3, 0);
	assert_near(evidence->involuntary_switches, 4, 0);
	assert_int_equal(readings.items[1].evidence.threads, 0);
	assert_true(isnan(readings.items[3].evidence.delay_s));
	readings_clear(&readings);
}

TEST(a_multiplexed_counter_spoils_only_its_own_value)
{
	check(lines, REGION "threads=1 vol=0 invol=0 cycles=- end\n",
	      "k 3 ms, k.cpu 5 ms, k.cycles nan", "multiplexed");
}

TEST(a_region_and_a_sample_cannot_share_a_name)
{
	check_refused(lines, REGION "threads=1 vol=0 invol=0 end\nlull-sample: k.cpu 1ms\n",
		      "'k.cpu' could mean a part of the region 'k' or the sample 'k.cpu'");
}

TEST(a_broken_region_gives_nothing)
{
	check_refused(lines, REGION "threads=1 vol=0 invol=0 cycles=18446744073709551615 end\n",
		      "not a count");
	check_refused(lines, REGION "threads=1 vol=-1 invol=0 end\n", "not a count");
	check_refused(lines, REGION "threads=0 vol=0 invol=0 end\n", "0 threads");
	check_refused(lines, REGION "vol=0 invol=0 end\n", "in place of 'threads'");
	check_refused(lines, REGION "threads=1 vol=0 invol=0 end 5\n", "spliced");
	check_refused(lines, "lull-region/2 k end\n", "version 2");

	const char *whole = REGION "delay=1000 threads=2 vol=3 invol=4 cycles=77 end";

	judged = "other";
	for (size_t length = strlen("lull-region/"); length < strlen(whole); length++) {
		char *cut = xasprintf("%.*s\n", (int)length, whole);

		check(lines, cut, "", "line 1");
		free(cut);
	}
	judged = NULL;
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
	static const char *const tails[] = {"12.5", "1,5", "1e6", "12x"};
	static const char *const heads[] = {"12.5", "1,5", "1e5", "1e-5", "-5", ".5", "1m5"};

	for (size_t i = 0; i < COUNT_OF(tails); i++) {
		char *text = xasprintf("t=%s\nt=7\n", tails[i]);

		check_refused(pattern("t=(?<t>\\d+)", "ms"), text, "only a part");
		free(text);
	}
	for (size_t i = 0; i < COUNT_OF(heads); i++) {
		char *text = xasprintf("took %s ms\n7 ms\n", heads[i]);

		check_refused(pattern("(?<t>\\d+) ms", "ms"), text, heads[i]);
		free(text);
	}
	check(pattern("t=(?<t>\\d+)", "ms"), "t=12Warning: lost\nt=7\n", "t 7 ms", "spliced");
	check_refused(pattern("t=(?<t>\\d+)", ""), "t=100\nt=1", "may be cut");
	check_refused(pattern("(?<a>\\S+) (?<b>\\S+)", ""), "1 oops\n2 3\n", "not a number");
	check_refused(pattern("(?<a>\\d+)", ""), "18446744073709551615\n", "overflowed");
}

TEST(a_printed_unit_outranks_the_pattern_s)
{
	check(pattern("avg (?<t>[\\d.]+)", "us"), "avg 200 us\navg 9.1 ms\navg 2s\navg 5 min 3\n",
	      "t 200 us | t 9.1 ms | t 2 s | t 5 us", NULL);
}

TEST(a_line_that_is_missed_only_for_its_figure_is_a_fault)
{
	static const char *const slow[] = {"avg 9.1 ms", "avg 1,200 us", "avg 1e+06 us",
					   "avg inf us"};

	for (size_t i = 0; i < COUNT_OF(slow); i++) {
		char *text = xasprintf("avg 200 us\n%s\n", slow[i]);

		check_refused(pattern("avg (?<t>[\\d.]+) us", "us"), text, slow[i]);
		free(text);
	}
	check(pattern("avg (?<t>[\\d.]+) us", "us"), "avg of 3 runs\navg 200 us\nmax 9 ms\n",
	      "t 200 us", NULL);
	check(pattern("size 8: (?<t>\\S+) us", "us"), "size 8: 2 us\nsize 64: 9 ms\nsize 9: 3 us\n",
	      "t 2 us", NULL);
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
	      "Sort<int, 2>/8 25 us, Sort<int, 2>/8.cpu 20 us, Sort<int, 2>/8.hits 3", NULL);
	check(benchmark, REPORT(ROW("a", ", \"bytes_per_second\": 2e9, \"items_per_second\": 5")),
	      GOOD ", a.bytes_per_second 2 GB/s, a.items_per_second 5 /s", NULL);
	check(benchmark,
	      REPORT(ROW("a", "") "chatter\n" ROW(
		      "a_cv", ", \"run_type\": \"aggregate\", \"x\": NaN")) REPORT(ROW("a", "")),
	      GOOD " | " GOOD, NULL);
	check_refused(benchmark, "BM_Sort 25 ns\n", "--benchmark_format=json");
	check_refused(benchmark, REPORT(ROW("a_mean", ", \"aggregate_name\": \"mean\"")),
		      "aggregates");
}

#define ERROR ", \"error_occurred\": true, \"error_message\": \"no disk\""

TEST(a_flaw_in_a_benchmark_is_a_fault_only_where_it_is_used)
{
	static char *const cases[][3] = {
		{ROW("b", ", \"rate\": -Infinity"), "b.rate", "not finite"},
		{ROW("b", ", \"rate\": NaN"), "*.rate", "not finite"},
		{ROW("b", ", \"n\": 1Warning: x\n2"), "b", "not JSON"},
		{"{\"name\": \"b\", \"real_time\": 2", "b.cpu", "not JSON"},
		{"{\"name\": \"b\", \"real_time\": 2},", "*", "time_unit"},
		{ROW("b", ", \"skipped\": true"), "b", "skipped"},
		{ROW("b", ", \"family_index\": 0") ROW("b", ", \"family_index\": 1"), "b",
		 "two benchmarks are named 'b'"},
		{ROW("b", ERROR), "b", "no disk"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *text = xasprintf(REPORT("%s" ROW("a", "")), cases[i][0]);

		judged = "a";
		struct readings readings = parse(benchmark, text, strlen(text));

		assert_true(strlist_has(&readings.names, "a"));
		assert_contains(readings.first_broken, cases[i][2]);
		readings_clear(&readings);
		judged = cases[i][1];
		check_fault(benchmark, text, strstr(text, ERROR) ? CODE_FAIL : CODE_UNRESOLVED,
			    cases[i][2]);
		free(text);
	}
	judged = "*";
	check(benchmark, REPORT(ROW("a", ", \"rate\": NaN")), GOOD, "not finite");
	check(benchmark, REPORT(ROW("b", ", \"skipped\": true") ROW("a", "")), GOOD, "skipped");
	judged = "wall";
	check_fault(benchmark, REPORT(ROW("b", ERROR) ROW("a", "")), CODE_FAIL, "no disk");
	judged = NULL;
}

TEST(a_benchmark_s_plain_name_works_while_it_is_unique)
{
	judged = "P_int__";
	check(benchmark, REPORT(ROW("P<int*>", "")),
	      "P<int*> 25 us, P_int__ 25 us, P<int*>.cpu 20 us", NULL);
	check_refused(benchmark, REPORT(ROW("P<int*>", "") ROW("P<int&>", "")),
		      "could mean the benchmark 'P<int*>' or the benchmark 'P<int&>'");
	judged = NULL;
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
	check_refused((struct sample_source){.kind = SOURCE_BRANCH_STACKS, .argument = "main"}, "",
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

TEST(a_flaw_is_placed_by_its_line_however_many_precede_it)
{
	struct buf text = {0};

	for (int i = 0; i < METRIC_NAME_LIMIT - 1; i++)
		buf_printf(&text, "lull-sample: m%d 1\r\nlull-sample: m%d 1Warning: x\n", i, i);
	buf_add_text(&text, "lull-sample: last nan\n");
	check_refused(lines, text.data, "line 99999 of the output, 'lull-sample: last nan'");
	buf_clear(&text);
}

TEST(limits)
{
	struct buf text = {0};

	for (int i = 0; i < READING_LIMIT; i++)
		buf_printf(&text, "lull-sample: m%d 1\n", i % METRIC_NAME_LIMIT);

	struct readings readings = parse(lines, text.data, text.length);

	assert_int_equal(readings.count, READING_LIMIT);
	assert_int_equal(readings.names.count, METRIC_NAME_LIMIT);
	assert_string_equal(readings.names.items[readings.items[1007].name], "m1007");
	readings_clear(&readings);
	buf_add_text(&text, "lull-sample: m0 1\n");
	check_refused(lines, text.data, "more than 200000 values");
	text.data[strlen("lull-sample: ")] = 'x';
	check_refused(lines, text.data, "more than 50000 different");
	buf_add_text(&text, "lull-sample: last 1\n");
	judged = "last";
	readings = parse(lines, text.data, text.length);
	judged = NULL;
	assert_true(strlist_has(&readings.names, "last"));
	readings_clear(&readings);
	buf_clear(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sample_lines_as_programs_print_them),
		cmocka_unit_test(a_sample_may_follow_other_text_and_have_any_name),
		cmocka_unit_test(figures_as_tools_print_them),
		cmocka_unit_test(an_unreadable_value_is_a_fault_only_where_it_is_used),
		cmocka_unit_test(spliced_records_are_dropped_unless_they_are_most),
		cmocka_unit_test(a_nul_ends_neither_a_number_nor_the_output),
		cmocka_unit_test(a_region_is_one_record_with_evidence),
		cmocka_unit_test(a_multiplexed_counter_spoils_only_its_own_value),
		cmocka_unit_test(a_region_and_a_sample_cannot_share_a_name),
		cmocka_unit_test(a_broken_region_gives_nothing),
		cmocka_unit_test(each_match_of_a_pattern_is_a_record),
		cmocka_unit_test(a_pattern_never_reads_half_a_number),
		cmocka_unit_test(a_printed_unit_outranks_the_pattern_s),
		cmocka_unit_test(a_line_that_is_missed_only_for_its_figure_is_a_fault),
		cmocka_unit_test(bad_patterns_are_refused),
		cmocka_unit_test(google_benchmark_rows),
		cmocka_unit_test(a_flaw_in_a_benchmark_is_a_fault_only_where_it_is_used),
		cmocka_unit_test(a_benchmark_s_plain_name_works_while_it_is_unique),
		cmocka_unit_test(branch_stacks),
		cmocka_unit_test(a_broken_branch_stack_gives_nothing),
		cmocka_unit_test(a_warning_spliced_anywhere_costs_exactly_its_record),
		cmocka_unit_test(a_flaw_is_placed_by_its_line_however_many_precede_it),
		cmocka_unit_test(limits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
