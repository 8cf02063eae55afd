/* Who used the CPUs, from made-up looks at /proc. */
#include "pool/usage.h"
#include "testing.h"

#include <stdio.h>

#define TABLE(array) ((struct usage_table){array, COUNT_OF(array)})

static struct usage_process process(pid_t pid, pid_t parent, const char *name, double cpu_s)
{
	struct usage_process made = {.pid = pid, .parent = parent, .near = true, .cpu_s = cpu_s};

	snprintf(made.name, sizeof(made.name), "%s", name);
	return made;
}

TEST(a_runs_descendants_are_its_own)
{
	struct usage_process all[] = {
		process(1, 0, "init", 100), process(5, 1, "lull", 1), process(6, 7, "test", 4),
		process(7, 5, "worker", 2), process(8, 9, "loop", 8), process(9, 8, "loop", 16),
	};

	assert_near(usage_mark_own(&TABLE(all), 5), 7, 0);
}

TEST(only_new_use_of_the_runs_cpus_is_blamed)
{
	struct usage_process before[] = {
		process(2, 1, "make", 1), process(3, 2, "cc1", 50), process(4, 2, "cc1", 1),
		process(5, 1, "lull", 1), process(6, 1, "far", 0),  process(7, 1, "idle", 900),
	};
	/* One compiler has ended, and make has its time. */
	struct usage_process after[] = {
		process(2, 1, "make", 51.25), process(4, 2, "cc1", 2),    process(5, 1, "lull", 2),
		process(6, 1, "far", 1),      process(7, 1, "idle", 900), process(8, 2, "cc1", 0.5),
	};
	struct usage_mark mark = {0};

	after[3].near = false;
	usage_mark_own(&TABLE(after), 5);
	usage_blame(&mark, &TABLE(before), &TABLE(after), 1);
	assert_string_equal(mark.busiest[0].name, "cc1");
	assert_int_equal(mark.busiest[0].processes, 2);
	assert_near(mark.busiest[0].cpu_s, 1.5, 1e-9);
	assert_string_equal(mark.busiest[1].name, "make");
	assert_near(mark.busiest[1].cpu_s, 0.25, 1e-9);
	assert_int_equal(mark.busiest[2].processes, 0);
}

TEST(a_stretch_gets_the_load_of_the_marks_around_it)
{
	/* Four CPUs. The run uses one throughout, and a build comes in the second second. */
	static const struct usage_mark marks[] = {
		{.at_s = 0},
		{.at_s = 1, .idle_s = 3, .own_s = 1},
		{.at_s = 2, .idle_s = 3, .own_s = 2, .stolen_s = 0.5, .busiest = {{"cc1", 3, 2.5}}},
	};
	struct cpu_use calm = usage_between(marks, 3, 4, 0.2, 0.3);
	struct cpu_use busy = usage_between(marks, 3, 4, 1.2, 1.3);
	struct cpu_use whole = usage_between(marks, 3, 4, 0, INFINITY);

	assert_near(calm.foreign_cpus, 0, 0);
	assert_int_equal(calm.busiest.count, 0);
	assert_near(busy.foreign_cpus, 2.5, 0);
	assert_near(busy.stolen_cpus, 0.5, 0);
	assert_near(busy.own_cpus, 1, 0);
	assert_string_equal(busy.busiest.items[0], "cc1 x3");
	assert_near(whole.foreign_cpus, 1.25, 0);
	strlist_clear(&busy.busiest);
	strlist_clear(&whole.busiest);
}

TEST(too_short_a_stretch_has_no_figures)
{
	static const struct usage_mark marks[] = {{.at_s = 0}, {.at_s = 0.01}};

	assert_true(isnan(usage_between(marks, 2, 4, 0, 1).foreign_cpus));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_runs_descendants_are_its_own),
		cmocka_unit_test(only_new_use_of_the_runs_cpus_is_blamed),
		cmocka_unit_test(a_stretch_gets_the_load_of_the_marks_around_it),
		cmocka_unit_test(too_short_a_stretch_has_no_figures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
