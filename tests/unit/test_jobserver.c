#include "testing.h"

#include "schedule/jobserver.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool connects(const char *format, int read_fd, int write_fd)
{
	struct jobserver jobserver;
	char makeflags[128];

	snprintf(makeflags, sizeof(makeflags), format, read_fd, write_fd);
	jobserver_connect(&jobserver, makeflags);
	bool connected = jobserver.connected;

	assert_true(jobserver_cover(&jobserver, 5) != connected);
	jobserver_close(&jobserver);
	assert_int_equal(jobserver_is_out_of_reach(makeflags),
			 !connected && *makeflags && !strstr(makeflags, "-- "));
	return connected;
}

TEST(only_a_real_pipe_named_last_is_a_jobserver)
{
	int ends[2], other[2];

	assert_int_equal(pipe(ends) | pipe(other), 0);
	assert_true(connects(" -j4 --jobserver-auth=%d,%d", ends[0], ends[1]));
	assert_true(connects("k --jobserver-fds=%d,%d -j", ends[0], ends[1]));
	assert_false(connects("--jobserver-auth=%d,%d --jobserver-auth=-2,-2", ends[0], ends[1]));
	assert_false(connects("-- --jobserver-auth=%d,%d", ends[0], ends[1]));
	assert_false(connects("--jobserver-auth=%d,%d", ends[1], ends[0]));
	assert_false(connects("--jobserver-auth=%d,%d", ends[0], other[1]));
	assert_false(connects("--jobserver-auth=%d,%d", 900, 901));
	assert_false(connects("--jobserver-auth=fifo:/dev/null", 0, 0));
	assert_false(connects("--jobserver-auth=fifo:/nonexistent", 0, 0));
	assert_false(connects("", 0, 0));
}

TEST(tokens_go_back_as_they_came_and_flags_are_left_alone)
{
	struct jobserver jobserver;
	char text[64];
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], "a\0c", 3), 3);
	snprintf(text, sizeof(text), "--jobserver-auth=%d,%d", ends[0], ends[1]);
	jobserver_connect(&jobserver, text);
	assert_true(jobserver_cover(&jobserver, 4));
	assert_false(jobserver_cover(&jobserver, 5));
	jobserver_trim(&jobserver, 2);
	assert_int_equal(read(ends[0], text, sizeof(text)), 2);
	assert_memory_equal(text, "\0c", 2);
	jobserver_close(&jobserver);
	assert_int_equal(read(ends[0], text, sizeof(text)), 1);
	assert_int_equal(text[0], 'a');
	assert_false(fcntl(ends[0], F_GETFL) & O_NONBLOCK);
}

TEST(a_dry_run_is_told_by_the_first_word)
{
	assert_int_equal(jobserver_idle_option("n"), 'n');
	assert_int_equal(jobserver_idle_option("kns -j4 --jobserver-auth=3,4"), 'n');
	assert_int_equal(jobserver_idle_option("t"), 't');
	assert_int_equal(jobserver_idle_option("nq"), 'q');
	assert_false(jobserver_idle_option(" --no-print-directory"));
	assert_false(jobserver_idle_option("--no-print-directory"));
	assert_false(jobserver_idle_option("name=value"));
	assert_false(jobserver_idle_option("k -- n=1"));
	assert_false(jobserver_idle_option(NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_real_pipe_named_last_is_a_jobserver),
		cmocka_unit_test(tokens_go_back_as_they_came_and_flags_are_left_alone),
		cmocka_unit_test(a_dry_run_is_told_by_the_first_word),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
