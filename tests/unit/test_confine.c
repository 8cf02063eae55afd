#include "testing.h"

#include "schedule/confine.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static bool runs_on(pid_t process, const cpu_set_t *cpus)
{
	cpu_set_t current;

	return sched_getaffinity(process, sizeof(current), &current) == 0 &&
	       CPU_EQUAL(&current, cpus);
}

TEST(a_running_process_is_moved_and_gets_its_cpus_back)
{
	struct confinement confinement = {0};
	cpu_set_t all, one;

	assert_int_equal(sched_getaffinity(0, sizeof(all), &all), 0);
	if (CPU_COUNT(&all) < 2)
		skip();
	one = confinement.cpus = all;
	cpus_keep(&one, 1);
	pid_t worker = fork();

	if (worker == 0)
		_exit((int)sleep(100));
	assert_true(worker > 0);
	confine_tree(&confinement, worker, &one);
	bool was_moved = runs_on(worker, &one);

	confine_tree(&confinement, worker, &all);
	bool is_back = runs_on(worker, &all);

	kill(worker, SIGKILL);
	waitpid(worker, NULL, 0);
	confinement_clear(&confinement);
	assert_true(was_moved);
	assert_true(is_back);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_running_process_is_moved_and_gets_its_cpus_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
