/* This program is its own subject: given a behaviour's name, it behaves so. Only lower limits on
 * time are asserted, and upper ones that no load comes near. */
#include "testing.h"

#include "base/clock.h"
#include "kernel/task.h"
#include "supervisor/clock_probe.h"
#include "supervisor/private_clock.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEADLINE_NS (30 * NS_PER_MS)

static const char *self;
static struct launch_report report;

static bool behave(const char *how)
{
	int64_t until_ns = clock_now_ns() + DEADLINE_NS;
	struct timespec until = timespec_of(until_ns);
	uint32_t never = 0;

	if (strcmp(how, "glance") == 0)
		return true;
	if (strcmp(how, "count") == 0) {
		for (int i = 0; i < 300; i++)
			clock_now_ns();
		return true;
	}
	if (strcmp(how, "timer") == 0)
		return !timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), 0,
					&(struct itimerspec){.it_value = until}, NULL);
	if (strcmp(how, "fork") == 0)
		return fork() == 0 || wait(NULL) > 0;
	if (strcmp(how, "sleep") == 0)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	if (strcmp(how, "wait") == 0)
		syscall(SYS_futex, &never, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
			FUTEX_BITSET_MATCH_ANY);
	while (strcmp(how, "spin") == 0 && clock_now_ns() < until_ns)
		continue;
	return clock_now_ns() >= until_ns && until.tv_nsec == until_ns % NS_PER_S;
}

/* Probes a command, and leaves its run on a private clock in `report`. */
static bool probe_command(const char *command)
{
	struct child_streams streams = {STDOUT_FILENO, STDERR_FILENO};
	struct shell shell = {.cwd = xstrdup("."), .deadline_ns = NO_DEADLINE};
	struct error err;
	struct program *program = program_prepare(&shell, command, &err);

	assert_non_null(program);
	/* As in a launch, the tracer shares the program's CPU. */
	task_pin(0, sched_getcpu());
	bool has_deadline = clock_probe(&streams, program);

	report = (struct launch_report){.launch = launch_unknown()};
	private_clock_run(&streams, program, NS_PER_MS, &report);
	assert_int_equal(report.status, 0);
	program_free(program);
	shell_clear(&shell);
	return has_deadline;
}

static bool probe(const char *how)
{
	char *command = xasprintf("'%s' %s", self, how);
	bool has_deadline = probe_command(command);

	free(command);
	return has_deadline;
}

TEST(sleeping_or_reading_the_clock_is_no_deadline)
{
	/* Not this program, in which ASan's allocator may read the clock. */
	assert_false(probe_command("sleep 0.001"));
	assert_false(probe("glance"));
}

TEST(a_deadline_is_found_and_is_met_on_the_private_clock)
{
	const char *behaviours[] = {"spin", "sleep", "wait"};

	for (size_t i = 0; i < COUNT_OF(behaviours); i++) {
		assert_true(probe(behaviours[i]));
		assert_true(report.launch.private_s >= seconds_of(DEADLINE_NS));
	}
}

TEST(readings_that_are_counted_are_put_down_to_the_trace)
{
	probe("count");
	assert_true(report.launch.private_s > 0.3);
	assert_true(report.launch.tracing_s > 0.25);
}

TEST(timers_and_children_rule_a_private_clock_out)
{
	assert_true(probe("timer"));
	assert_true(isnan(report.launch.private_s));
	probe("fork");
	assert_true(isnan(report.launch.private_s));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sleeping_or_reading_the_clock_is_no_deadline),
		cmocka_unit_test(a_deadline_is_found_and_is_met_on_the_private_clock),
		cmocka_unit_test(readings_that_are_counted_are_put_down_to_the_trace),
		cmocka_unit_test(timers_and_children_rule_a_private_clock_out),
	};

	if (argc > 1)
		_exit(!behave(argv[1]));
	self = argv[0];
	return cmocka_run_group_tests(tests, NULL, NULL);
}
