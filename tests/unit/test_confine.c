#include "machines.h"

#include "schedule/confine.h"

#include <sys/wait.h>
#include <unistd.h>

/* A child that lasts until the pipe is closed. */
static pid_t start_child(const int ends[2])
{
	pid_t child = fork();
	char byte;

	if (child == 0) {
		close(ends[1]);
		_exit((int)read(ends[0], &byte, 1));
	}
	assert_true(child > 0);
	return child;
}

static bool runs_on(pid_t process, const cpu_set_t *expected)
{
	cpu_set_t cpus;

	return sched_getaffinity(process, sizeof(cpus), &cpus) == 0 && CPU_EQUAL(&cpus, expected);
}

TEST(a_tree_is_moved_and_each_process_gets_back_what_it_had)
{
	struct confinement confinement = {0};
	cpu_set_t all, first, rest;
	int ends[2];

	cpus_usable(&all);
	if (CPU_COUNT(&all) < 2)
		skip();
	first = rest = confinement.cpus = all;
	cpus_keep(&first, 1);
	cpus_remove(&rest, &first);
	assert_int_equal(pipe(ends), 0);
	pid_t follower = start_child(ends), pinned = start_child(ends);

	assert_int_equal(sched_setaffinity(pinned, sizeof(first), &first), 0);
	confine_tree(&confinement, getpid(), &rest);
	assert_true(runs_on(0, &rest) && runs_on(follower, &rest) && runs_on(pinned, &rest));
	confine_tree(&confinement, getpid(), &all);
	assert_true(runs_on(0, &all) && runs_on(follower, &all) && runs_on(pinned, &first));

	/* What it chose may for a while be all that there is. */
	confine_tree(&confinement, getpid(), &first);
	confine_tree(&confinement, getpid(), &all);
	assert_true(runs_on(follower, &all) && runs_on(pinned, &first));

	close(ends[1]);
	while (wait(NULL) > 0)
		;
	confinement_clear(&confinement);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_tree_is_moved_and_each_process_gets_back_what_it_had),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
