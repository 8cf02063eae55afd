#include "testing.h"

#include "format/cmake_regex.h"
#include "format/ctest_listing.h"
#include "format/gtest_text.h"
#include "pool/queue.h"
#include "suite/batches.h"
#include "suite/format.h"
#include "suite/graph.h"

#include <stdlib.h>

enum {
	COUNT = 60
};

TEST(a_list_of_cases_is_found_among_other_lines)
{
	const char text[] = "Running main() from x.cc\nT/0.  # TypeParam = int\n  A\n"
			    "S/P.\r\n  B/0  # GetParam() = a.b\r\n  two words\n";
	struct strlist names = {0};

	assert_false(gtest_read_list(text, strlen(text), &names));
	assert_int_equal(names.count, 3);
	assert_string_equal(names.items[2], "S/P.two words");
	assert_string_equal(names.items[0], "T/0.A");
	assert_string_equal(names.items[1], "S/P.B/0");
	assert_true(gtest_read_list(text, (size_t)(strstr(text, "S/P") - text), &names));
	strlist_clear(&names);
}

TEST(a_log_reads_the_same_in_pieces_of_any_size)
{
	const char text[] =
		"[ RUN      ] A.b\n[       OK ] A.bb (1 ms)\nx[  FAILED  ] A.b (20 ms)\n"
		"[ RUN      ] A.bb\n[       OK ] A.bb (1 ms)\n[ RUN      ] A.c\nboom";

	for (size_t piece = 1; piece < sizeof(text); piece++) {
		struct logged_case cases[] = {{.name = "A.b"}, {.name = "A.bb"}, {.name = "A.c"}};
		struct gtest_log log = {.cases = cases, .count = COUNT_OF(cases)};

		for (size_t at = 0; at < strlen(text); at += piece)
			gtest_log_add(&log, text + at, strnlen(text + at, piece));
		gtest_log_end(&log);
		assert_int_equal(cases[0].state, CASE_FAILED);
		assert_near(cases[0].elapsed_s, 0.02, 1e-9);
		assert_int_equal(cases[1].state, CASE_PASSED);
		assert_int_equal(cases[2].state, CASE_RUNNING);
		for (size_t i = 0; i < COUNT_OF(cases); i++)
			capture_clear(&cases[i].output);
		capture_clear(&log.between);
	}
}

TEST(a_failure_between_cases_makes_their_suite_suspect)
{
	const char text[] =
		"[----------] 1 test from A\n[ RUN      ] A.b\n[       OK ] A.b (0 ms)\n"
		"a.cc:3: Failure\n[----------] 1 test from A (0 ms total)\n"
		"[----------] 1 test from AB\n[ RUN      ] AB.c\n[       OK ] AB.c (0 ms)\n"
		"[----------] 1 test from AB (0 ms total)\n"
		"[----------] 1 test from T/0, where TypeParam = int\n";
	struct logged_case cases[] = {{.name = "A.b"}, {.name = "AB.c"}, {.name = "T/0.d"}};
	struct gtest_log log = {.cases = cases, .count = COUNT_OF(cases)};

	gtest_log_add(&log, text, strlen(text));
	gtest_log_end(&log);
	assert_true(log.ends_in_suite && !log.has_strays);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(cases[i].is_suspect, i != 1);
		capture_clear(&cases[i].output);
	}
	capture_clear(&log.between);
}

TEST(cmakes_expressions_are_translated_or_refused)
{
	static const char *const rows[][2] = {{"a{", "\\x61\\x7b"},
					      {"\\d+|.", "\\x64+|."},
					      {"[^]\\-a]", "[^\\x5d\\x5c\\x5c-\\x61]"},
					      {"(^)?$", "(?:(?:\\A))?(?:\\z)"},
					      {"a.*?c", NULL},
					      {"(a*)+", NULL},
					      {"(?i)a", NULL},
					      {"[b-a]", NULL},
					      {"[a", NULL},
					      {"a)", NULL},
					      {"(a", NULL},
					      {"a\\", NULL},
					      {"(a)(b)(c)", NULL}};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct buf pattern = {0};
		const char *problem = cmake_regex_translate(&pattern, rows[i][0], 2);

		assert_int_equal(problem == NULL, rows[i][1] != NULL);
		if (!problem)
			assert_string_equal(buf_text(&pattern), rows[i][1]);
		buf_clear(&pattern);
	}
}

TEST(ctests_environment_is_modified_in_order)
{
	json_t *list = json_loads(
		"[{\"name\":\"ENVIRONMENT\",\"value\":[\"A=1\",\"B=2\"]},"
		"{\"name\":\"ENVIRONMENT_MODIFICATION\",\"value\":["
		"\"A=path_list_prepend:0\",\"B=set:x\",\"B=reset:\",\"C=string_append:c\","
		"\"B=unset:\",\"B=string_append:b\"]}]",
		0, NULL);
	struct ctest_properties properties;
	struct strlist env = {0};
	struct error err;

	assert_int_equal(ctest_read_properties(&properties, list, 325, &err), 0);
	assert_int_equal(ctest_change_environment(&properties, &env, &err), 0);
	assert_string_equal(env_get(&env, "A"), "0:1");
	assert_string_equal(env_get(&env, "B"), "2b");
	assert_string_equal(env_get(&env, "C"), "c");
	ctest_properties_clear(&properties);
	strlist_clear(&env);
	json_decref(list);
}

TEST(every_test_is_in_one_batch_of_its_own_program)
{
	static const struct config config;
	static const struct format format;
	static const char programs[3];
	uint64_t seed = 3;

	for (int trial = 0; trial < 200; trial++) {
		struct test tests[COUNT];
		uint64_t seen = 0;

		for (unsigned i = 0; i < COUNT; i++)
			tests[i] = (struct test){.config = &config,
						 .format = &format,
						 .rank = i,
						 .batch_key = &programs[random_below(&seed, 3)],
						 .previous_s = (float)random_fraction(&seed) / 5,
						 .excluded = !random_below(&seed, 9),
						 .timing_sensitive = !random_below(&seed, 9)};
		batches_form(tests, COUNT, 1 + random_below(&seed, 4));
		assert_int_equal(tests[COUNT - 1].followers, 0);
		for (const struct test *test = tests; test < tests + COUNT; test++) {
			seen |= UINT64_C(1) << test->rank;
			if (!test->followers)
				continue;
			assert_int_equal(test[1].followers, test->followers - 1);
			assert_ptr_equal(test[1].batch_key, test->batch_key);
			assert_false(test->excluded || test->timing_sensitive || test[1].excluded ||
				     test[1].timing_sensitive);
		}
		assert_int_equal(seen, (UINT64_C(1) << COUNT) - 1);
	}
}

static const void *suite_of(const struct test *test)
{
	return test->detail;
}

/* How many batches 12 cases of one suite and 12 of another make, for four jobs. */
static size_t count_batches(float each_s, bool one_failed)
{
	static const struct config config;
	static const struct format format = {.suite_of = suite_of};
	static const char suites[2];
	struct test tests[24];
	size_t batches = 0;

	for (size_t i = 0; i < COUNT_OF(tests); i++)
		tests[i] = (struct test){.config = &config,
					 .format = &format,
					 .batch_key = suites,
					 .detail = &suites[i % 2],
					 .previous_s = each_s,
					 .previous_failed = one_failed && i == 6};
	batches_form(tests, COUNT_OF(tests), 4);
	for (size_t i = 0; i < COUNT_OF(tests); i++)
		batches += !tests[i].followers;
	return batches;
}

TEST(a_suite_is_split_only_when_it_passed_slowly)
{
	assert_int_equal(count_batches(0, false), 2);
	assert_int_equal(count_batches(0.01F, true), 2);
	assert_int_equal(count_batches(2, false), 24);
	assert_int_equal(count_batches(2, true), 13);
}

/* A node waits for some of those with lower numbers, and the tests come in another order. */
static void link_at_random(struct test *tests, struct node *nodes, uint64_t *seed)
{
	for (size_t i = 0; i < COUNT; i++) {
		nodes[i].number = i;
		tests[i * 7 % COUNT] =
			(struct test){.node = &nodes[i], .excluded = !random_below(seed, 5)};
		for (size_t j = 0; j < i; j++) {
			if (random_below(seed, 20))
				continue;
			node_list_add(&nodes[i].after, &nodes[j]);
			node_list_add(&nodes[j].before, &nodes[i]);
		}
	}
}

TEST(a_linked_test_starts_once_and_after_those_that_it_waits_for)
{
	uint64_t seed = 4;

	for (int trial = 0; trial < 100; trial++) {
		struct test tests[COUNT];
		struct node nodes[COUNT] = {0};
		size_t running[COUNT], count = 0;
		bool over[COUNT];
		struct queue queue;
		struct error err;

		link_at_random(tests, nodes, &seed);
		assert_null(graph_find_cycle(tests, COUNT));
		for (size_t i = 0; i < COUNT; i++)
			over[tests[i].node->number] = tests[i].excluded;
		assert_int_equal(queue_init(&queue, tests, COUNT, &err), 0);
		for (size_t test; (test = queue_take(&queue)) != NO_TEST || count;) {
			if (test == NO_TEST) {
				size_t *ended = &running[random_below(&seed, count)];

				assert_false(over[tests[*ended].node->number]);
				over[tests[*ended].node->number] = true;
				queue_done(&queue, *ended, false);
				*ended = running[--count];
				continue;
			}
			for (size_t i = 0; i < tests[test].node->after.count; i++)
				assert_true(over[tests[test].node->after.items[i]->number]);
			running[count++] = test;
		}
		queue_clear(&queue);
		for (size_t i = 0; i < COUNT; i++) {
			assert_true(over[i]);
			node_clear(&nodes[i]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_list_of_cases_is_found_among_other_lines),
		cmocka_unit_test(a_log_reads_the_same_in_pieces_of_any_size),
		cmocka_unit_test(a_failure_between_cases_makes_their_suite_suspect),
		cmocka_unit_test(cmakes_expressions_are_translated_or_refused),
		cmocka_unit_test(a_suite_is_split_only_when_it_passed_slowly),
		cmocka_unit_test(ctests_environment_is_modified_in_order),
		cmocka_unit_test(every_test_is_in_one_batch_of_its_own_program),
		cmocka_unit_test(a_linked_test_starts_once_and_after_those_that_it_waits_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
