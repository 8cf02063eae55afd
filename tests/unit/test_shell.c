/* The shell's interface to the layers above: endings, delay, prepared programs and the tree.
 * tests/cli/test_shell.py has the language. */
#include "testing.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/capture.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "shell/interpret.h"
#include "shell/program.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CRASH "sh -c 'kill -SEGV $$'"

static char folder[] = "/tmp/lull-shell-XXXXXX";
static struct shell shell;
static struct buf trace, printed;
static struct outcome outcome;

static void run(const char *command)
{
	shell_run(&shell, &(struct shell_line){7, command}, 1, &outcome);
}

static void expect_ending(const char *command, enum ending ending, int status)
{
	run(command);
	if (outcome.ending != ending || outcome.status != status)
		fail_msg("ending %d, status %d after\n%s", outcome.ending, outcome.status,
			 trace.data);
}

static int open_shell(void **state)
{
	(void)state;
	shell = (struct shell){.cwd = xstrdup(folder),
			       .pipefail = true,
			       .deadline_ns = NO_DEADLINE,
			       .log = &trace};
	env_set(&shell.env, "PATH", "/usr/bin:/bin");
	return 0;
}

static int close_shell(void **state)
{
	(void)state;
	tree_kill_descendants(NULL);
	shell_clear(&shell);
	buf_clear(&trace);
	buf_clear(&printed);
	return 0;
}

TEST(a_crash_outranks_an_exit_status)
{
	expect_ending("sh -c 'exit 3' | sh -c 'exit 4' | true", ENDING_EXIT, 4);
	expect_ending(CRASH " | false", ENDING_SIGNAL, SIGSEGV);
	assert_contains(outcome.note.text, "'sh' was killed by signal 11");
	assert_int_equal(outcome.line, 7);
	expect_ending("not " CRASH, ENDING_SIGNAL, SIGSEGV);
	expect_ending("not --crash " CRASH " | false", ENDING_EXIT, 1);
	expect_ending(CRASH " || false", ENDING_EXIT, 1);
	shell.pipefail = false;
	expect_ending(CRASH " | true", ENDING_EXIT, 0);
	expect_ending(CRASH " | false", ENDING_SIGNAL, SIGSEGV);
}

TEST(a_deadline_ends_any_wait)
{
	expect_ending("mkfifo fifo", ENDING_EXIT, 0);
	shell.deadline_ns = clock_now_ns() + 30 * NS_PER_MS;
	run("sh -c 'sleep 600 & sleep 600' || true");
	assert_int_equal(outcome.ending, ENDING_TIMEOUT);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
	shell.deadline_ns = clock_now_ns() + 30 * NS_PER_MS;
	run("cat < fifo");
	assert_int_equal(outcome.ending, ENDING_TIMEOUT);
}

TEST(a_request_to_stop_ends_the_command)
{
	run("sh -c 'kill -TERM $PPID; sleep 600'; echo > reached");
	assert_int_equal(outcome.ending, ENDING_INTERRUPTED);
	assert_int_equal(interrupt_signal(), SIGTERM);
	interrupt_uninstall();
	interrupt_install();
	expect_ending("test -e reached", ENDING_EXIT, 1);
}

TEST(too_few_descriptors_is_an_error_not_a_failure)
{
	struct rlimit usual;
	int first_free = dup(0);

	close(first_free);
	getrlimit(RLIMIT_NOFILE, &usual);
	for (rlim_t spare = 0; spare == 0 || outcome.ending != ENDING_EXIT; spare++) {
		assert_in_range(spare, 0, 40);
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){first_free + spare, usual.rlim_max});
		run("echo a | tr a b > out");
		setrlimit(RLIMIT_NOFILE, &usual);
		if (outcome.ending != ENDING_EXIT) {
			assert_int_equal(outcome.ending, ENDING_ERROR);
			assert_contains(outcome.note.text, "Too many open files");
		}
	}
	assert_int_equal(outcome.status, 0);
}

TEST(a_wrapper_goes_before_each_program)
{
	struct strlist wrapper = {0};

	strlist_split(&wrapper, "echo wrapped", " ");
	shell.wrapper = &wrapper;
	expect_ending("/bin/false x", ENDING_EXIT, 0);
	assert_contains(trace.data, "# | wrapped /bin/false x\n");
	strlist_clear(&wrapper);
}

TEST(survivors_are_named_and_killed)
{
	struct strlist names = {0};

	tree_kill_descendants(&names);
	assert_int_equal(names.count, 0);
	run("sh -c 'for i in 1 2 3 4 5 6 7 8 9 10 11 12; do setsid sleep 600 & done'");
	tree_kill_descendants(&names);
	assert_int_equal(names.count, 11);
	assert_string_equal(names.items[10], "2 more");
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
	strlist_clear(&names);
}

/* Notes its group and its session, and exits with 0 when it leads neither. */
#define WHERE                                                                                      \
	"sh -c 'read -r a b c d group session rest < /proc/$$/stat; echo $session > session; "     \
	"echo $group > group; [ $group != $$ ] && [ $session != $$ ]'"

static long number_in(const char *name)
{
	char *path = path_join(folder, name), text[32];

	file_peek(path, text, sizeof(text));
	free(path);
	return strtol(text, NULL, 10);
}

TEST(a_command_leads_no_group_and_no_session)
{
	expect_ending(WHERE, ENDING_EXIT, 0);
	assert_int_equal(number_in("session"), getsid(0));
	assert_int_not_equal(number_in("group"), getpgrp());
	shell.own_session = true;
	expect_ending(WHERE, ENDING_EXIT, 0);
	assert_int_not_equal(number_in("session"), getsid(0));
	expect_ending("sh -c 'exit 3' | cat", ENDING_EXIT, 3);
	expect_ending("touch text && chmod +x text && ./text", ENDING_EXIT, 127);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(a_signal_to_its_group_spares_the_rest)
{
	expect_ending("sh -c 'sleep 600 & echo $! > daemon'", ENDING_EXIT, 0);
	expect_ending("not --crash sh -c 'kill -KILL 0' | sh -c 'cat; exit 5'", ENDING_EXIT, 5);
	expect_ending("sh -c 'grep -q State:.[RSD] /proc/$(cat daemon)/status'", ENDING_EXIT, 0);
}

/* Returns the wait status, with both of its streams in `printed`. */
static int start_program(const char *command, pid_t *child)
{
	struct error err;
	struct program *program = program_prepare(&shell, command, &err);
	int fds[2], status;

	assert_non_null(program);
	assert_int_equal(pipe(fds), 0);
	*child = fork();
	if (*child == 0) {
		dup2(fds[1], STDOUT_FILENO);
		dup2(fds[1], STDERR_FILENO);
		program_become(program, NULL);
	}
	close(fds[1]);
	buf_clear(&printed);
	fd_read_all(fds[0], 4096, &printed);
	close(fds[0]);
	waitpid(*child, &status, 0);
	program_free(program);
	return status;
}

TEST(a_plain_program_replaces_the_child)
{
	struct error err;
	pid_t child;

	for (int external = 0; external < 2; external++) {
		shell.external = external;
		assert_int_equal(start_program("env A=1 readlink /proc/self 2> /dev/null", &child),
				 0);
		assert_int_equal(strtol(printed.data, NULL, 10), child);
	}
	assert_int_equal(start_program("echo $((6 * 7))", &child), 0);
	assert_string_equal(printed.data, "42\n");
	shell.external = false;
	assert_int_equal(start_program("echo -ne 'a\\tb'", &child), 0);
	assert_string_equal(printed.data, "a\tb");
	assert_int_equal(start_program("true < absent", &child), W_EXITCODE(127, 0));
	assert_contains(printed.data, "cannot open");
	assert_null(program_prepare(&shell, "no-such-program", &err));
	assert_contains(err.text, "command not found");
	assert_null(program_prepare(&shell, "true |", &err));
}

TEST(any_other_program_is_interpreted)
{
	pid_t child;

	run("true");
	assert_int_equal(start_program("echo a && echo b | tr b c | cat; not true", &child),
			 W_EXITCODE(1, 0));
	assert_string_equal(printed.data, "a\nc\n");
	assert_int_equal(start_program("true; ls absent 2>&1 > out | wc -l", &child),
			 W_EXITCODE(2, 0));
	assert_string_equal(printed.data, "1\n");
	assert_int_equal(WTERMSIG(start_program("true && " CRASH, &child)), SIGSEGV);
	assert_int_equal(start_program("true && no-such-program", &child), W_EXITCODE(127, 0));
	assert_contains(printed.data, "command not found");
}

TEST(a_capture_keeps_both_ends_however_it_is_fed)
{
	static char stream[300000];
	uint64_t seed = 3;

	for (size_t i = 0; i < sizeof(stream); i++)
		stream[i] = (char)('a' + random_below(&seed, 26));
	for (int round = 0; round < 50; round++) {
		size_t total = 2 * CAPTURE_END_BYTES + 1 + random_below(&seed, 200000);
		struct capture capture = {0};

		for (size_t at = 0, piece; at < total; at += piece) {
			piece = 1 + random_below(&seed, (uint32_t)(total - at));
			capture_add(&capture, stream + at, piece);
		}
		buf_clear(&printed);
		capture_show(&capture, &printed);
		assert_memory_equal(printed.data, stream, CAPTURE_END_BYTES);
		assert_int_equal(
			strtol(printed.data + CAPTURE_END_BYTES + strlen("\n[..."), NULL, 10),
			total - 2 * CAPTURE_END_BYTES);
		assert_memory_equal(printed.data + printed.length - CAPTURE_END_BYTES,
				    stream + total - CAPTURE_END_BYTES, CAPTURE_END_BYTES);
		capture_clear(&capture);
	}
}

static int remove_folder(void **state)
{
	char *command = xasprintf("rm -r %s", folder);

	open_shell(state);
	run(command);
	free(command);
	return close_shell(state);
}

#define SHELL_TEST(name) cmocka_unit_test_setup_teardown(name, open_shell, close_shell)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SHELL_TEST(a_crash_outranks_an_exit_status),
		SHELL_TEST(a_deadline_ends_any_wait),
		SHELL_TEST(a_request_to_stop_ends_the_command),
		SHELL_TEST(too_few_descriptors_is_an_error_not_a_failure),
		SHELL_TEST(a_wrapper_goes_before_each_program),
		SHELL_TEST(survivors_are_named_and_killed),
		SHELL_TEST(a_command_leads_no_group_and_no_session),
		SHELL_TEST(a_signal_to_its_group_spares_the_rest),
		SHELL_TEST(a_plain_program_replaces_the_child),
		SHELL_TEST(any_other_program_is_interpreted),
		SHELL_TEST(a_capture_keeps_both_ends_however_it_is_fed),
	};

	if (!mkdtemp(folder))
		return 1;
	interrupt_install();
	tree_adopt_orphans();
	return cmocka_run_group_tests(tests, NULL, remove_folder);
}
