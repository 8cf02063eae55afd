#include "testing.h"

#include "pool/queue.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_full_group_is_passed_over_and_then_comes_first)
{
	struct parallelism_group one = {.limit = 1};
	struct test tests[] = {{.group = &one}, {.excluded = true}, {.group = &one}, {0}, {0}, {0}};
	struct queue queue;
	struct error err;

	assert_int_equal(queue_init(&queue, tests, COUNT_OF(tests), &err), 0);
	queue_offer(&queue, true);
	assert_int_equal(queue_help_self(&queue), NO_TEST);
	assert_int_equal(queue_take(&queue), 0);
	assert_int_equal(queue_take(&queue), 3);
	assert_int_equal(queue_help_self(&queue), 4);
	queue_repeat(&queue, 0);
	assert_int_equal(queue_take(&queue), 0);
	queue_done(&queue, 0, false);
	queue_offer(&queue, true);
	assert_int_equal(queue_help_self(&queue), NO_TEST);
	assert_int_equal(queue_take(&queue), 2);
	assert_int_equal(queue_take(&queue), 5);
	assert_false(queue_has_next(&queue));
	queue_clear(&queue);
}

TEST(processes_that_race_take_each_selected_test_once)
{
	enum {
		COUNT = 100000,
		WORKERS = 3
	};
	struct test *tests = xcalloc(COUNT, sizeof(*tests));
	atomic_char *taken =
		mmap(NULL, COUNT, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct queue queue;
	struct error err;
	uint64_t seed = 3;

	for (size_t i = 0; i < COUNT; i++)
		tests[i].excluded = !random_below(&seed, 3);
	assert_int_equal(queue_init(&queue, tests, COUNT, &err), 0);
	queue_offer(&queue, true);
	for (int i = 0; i < WORKERS; i++) {
		if (fork() != 0)
			continue;
		for (size_t test; (test = queue_help_self(&queue)) != NO_TEST;)
			taken[test]++;
		_exit(0);
	}
	for (size_t test; (test = queue_take(&queue)) != NO_TEST;)
		taken[test]++;
	while (wait(NULL) > 0)
		;
	for (size_t i = 0; i < COUNT; i++)
		assert_int_equal(taken[i], !tests[i].excluded);
	queue_clear(&queue);
	free(tests);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_group_is_passed_over_and_then_comes_first),
		cmocka_unit_test(processes_that_race_take_each_selected_test_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
