#include "compare/script.h"

#include "base/mem.h"
#include "base/strlist.h"
#include "exec/tree.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* No user sends it, and unlike SIGTERM it is never inherited as ignored. */
#define STOP_GUARD SIGRTMIN

/* Returns 0 with the child's status, or the signal that came first. The signals are blocked. */
static int await(pid_t child, const sigset_t *signals, int *status)
{
	while (waitpid(child, status, WNOHANG) == 0) {
		int number = sigwaitinfo(signals, NULL);

		if (number > 0 && number != SIGCHLD)
			return number;
	}
	return 0;
}

/* The process between lull and the script. It shares lull's locks, and outlives it. */
static _Noreturn void guard(pid_t lull, char **argv, char **environment, const sigset_t *signals,
			    const sigset_t *usual)
{
	int status = -1;

	tree_adopt_orphans();
	prctl(PR_SET_PDEATHSIG, STOP_GUARD);
	pid_t child = getppid() == lull ? fork() : -1;

	if (child == 0) {
		sigprocmask(SIG_SETMASK, usual, NULL);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execve("/bin/sh", argv, environment);
		_exit(EXIT_FAILURE);
	}
	if (child > 0 && (await(child, signals, &status) || status != 0))
		tree_kill_descendants(NULL);
	_exit(status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static sigset_t awaited_signals(void)
{
	static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
	struct sigaction action;
	sigset_t signals = tree_child_signal();

	sigaddset(&signals, STOP_GUARD);
	for (size_t i = 0; i < COUNT_OF(stopping); i++)
		if (sigaction(stopping[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&signals, stopping[i]);
	return signals;
}

bool script_run(const char *script, const char *const *arguments, char **environment)
{
	sigset_t signals = awaited_signals(), usual;
	struct strlist argv = {0};
	int status = -1;

	strlist_split(&argv, "sh -c", " ");
	strlist_add(&argv, script);
	strlist_add(&argv, "lull");
	for (; *arguments; arguments++)
		strlist_add(&argv, *arguments);
	sigprocmask(SIG_BLOCK, &signals, &usual);
	pid_t lull = getpid(), child = fork();

	if (child == 0)
		guard(lull, argv.items, environment, &signals, &usual);
	int stop = child > 0 ? await(child, &signals, &status) : 0;

	if (stop) {
		kill(child, STOP_GUARD);
		waitpid(child, &status, 0);
		raise(stop);
	}
	sigprocmask(SIG_SETMASK, &usual, NULL);
	strlist_clear(&argv);
	return status == 0;
}
