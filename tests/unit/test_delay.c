#include "testing.h"

#include "base/mem.h"
#include "clock/build_tools.h"
#include "exec/delay.h"

TEST(build_tools_are_known_by_name)
{
	static const char *const tools[] = {
		"cc",          "/usr/bin/clang-19",       "clang++-19.1",
		"ld.lld",      "x86_64-linux-gnu-g++-12", "flang-new",
		"FileCheck-22"};
	static const char *const others[] = {"sleep", "/gcc/a.out", "wtime.cc.tmp",
					     "bias",  "19",         ""};

	for (size_t i = 0; i < COUNT_OF(tools); i++)
		assert_true(is_build_tool(tools[i]));
	for (size_t i = 0; i < COUNT_OF(others); i++)
		assert_false(is_build_tool(others[i]));
}

TEST(only_unexplained_delay_counts)
{
	struct delay_usage alone = {true, .main.run_ns = 10, .main.delay_ns = 40,
				    .total_cpu_ns = 10};
	struct delay_usage crowd = {true, .main.run_ns = 10, .main.delay_ns = 30,
				    .total_cpu_ns = 40};
	struct delay_usage piped[] = {
		alone, {false, .main.run_ns = 25, .main.delay_ns = 900, .total_cpu_ns = 25}};

	assert_int_equal(delay_from_outside(&alone, 1, 1), 40);
	assert_int_equal(delay_from_outside(&crowd, 1, 1), 0);
	assert_int_equal(delay_from_outside(&crowd, 1, 3), 20);
	assert_int_equal(delay_from_outside(piped, 2, 2), 15);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(build_tools_are_known_by_name),
		cmocka_unit_test(only_unexplained_delay_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
