#include "testing.h"

#include "base/clock.h"
#include "base/draft.h"
#include "base/file.h"
#include "base/mem.h"
#include "kernel/machine.h"
#include "kernel/proc.h"

#include <stdlib.h>

static char root[32];

static int make_root(void **state)
{
	(void)state;
	strcpy(root, "/tmp/lull-test-XXXXXX");
	return !mkdtemp(root);
}

static int remove_root(void **state)
{
	struct error err;

	(void)state;
	return path_remove(root, &err);
}

static void put(const char *name, const char *text)
{
	char *path = path_join(root, name), *folder = path_folder(path);
	struct error err;

	assert_int_equal(folder_create(folder, &err), 0);
	assert_int_equal(draft_replace(path, text, strlen(text), &err), 0);
	free(path);
	free(folder);
}

TEST(the_tightest_quota_among_the_ancestors_counts)
{
	struct quota quota;

	put("pod/cpu.max", "150000 100000\n");
	put("pod/cpu.stat", "nr_throttled 3\nthrottled_usec 2500\n");
	put("pod/job/cpu.max", "400000 100000\n");
	put("pod/job/step/cpu.max", "max 100000\n");
	quota_find_in(&quota, "0::/pod/job/step\n", root);
	assert_near(quota.cpus, 1.5, 0);
	assert_int_equal(quota.period_ns, 100 * NS_PER_MS);
	assert_int_equal(quota_throttled_ns(&quota), 2500 * NS_PER_US);
	quota_find_in(&quota, "0::/\n", root);
	assert_near(quota.cpus, 0, 0);
	assert_int_equal(quota_throttled_ns(&quota), -1);
}

TEST(a_container_sees_its_own_group_at_the_top_of_version_1)
{
	struct quota quota;

	put("cpu/cpu.cfs_quota_us", "300000\n");
	put("cpu/cpu.cfs_period_us", "100000\n");
	put("cpu/cpu.stat", "throttled_time 77\n");
	quota_find_in(&quota, "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n", root);
	assert_near(quota.cpus, 3, 0);
	assert_int_equal(quota_throttled_ns(&quota), 77);
}

TEST(a_name_in_a_stat_file_may_hold_anything)
{
	struct task_stat stat;

	assert_true(task_parse_stat(
		"7 (a) R 1 (b) S 42 7 7 0 -1 4 0 0 0 0 1 2 30 400 20 0 1 0 5 6 7 8 9 "
		"0 0 0 0 0 0 0 0 0 0 0 17 3 0 0\n",
		&stat));
	assert_string_equal(stat.name, "a) R 1 (b");
	assert_int_equal(stat.state, 'S');
	assert_int_equal(stat.parent, 42);
	assert_true(stat.exiting);
	assert_int_equal(stat.cpu_ticks, 433);
	assert_int_equal(stat.cpu, 3);
	assert_false(task_parse_stat("7 (cut sho", &stat));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_in_a_stat_file_may_hold_anything),
		cmocka_unit_test(the_tightest_quota_among_the_ancestors_counts),
		cmocka_unit_test(a_container_sees_its_own_group_at_the_top_of_version_1),
	};

	return cmocka_run_group_tests(tests, make_root, remove_root);
}
