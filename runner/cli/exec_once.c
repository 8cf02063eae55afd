#include "cli/exec_once.h"

#include "base/clock.h"
#include "cli/commands.h"
#include "clock/corrected.h"
#include "exec/interrupt.h"
#include "exec/spawn.h"
#include "exec/tree.h"
#include "suite/host.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t start(const struct strlist *command, const struct corrected_clock *clock,
		   const sigset_t *mask)
{
	char **environment = corrected_hand_on(clock, command->items[0], environ);
	pid_t child = fork();

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvpe(command->items[0], command->items, environment);
		dprintf(STDERR_FILENO, "lull: cannot start '%s': %s\n", command->items[0],
			strerror(errno));
		_exit(STATUS_NOT_RUN);
	}
	free(environment);
	if (child > 0)
		corrected_adopt(clock, child, child, false);
	return child;
}

/* A terminal's signals reach the command by themselves. False at the timeout. */
static bool await(pid_t child, int signals, const struct corrected_clock *clock,
		  int64_t deadline_ns, int *status)
{
	struct signalfd_siginfo info;

	for (pid_t ended; (ended = waitpid(-1, status, WNOHANG)) != child;) {
		struct timespec left = timespec_of(deadline_ns - clock_now_ns());

		if (clock_now_ns() >= deadline_ns && !corrected_extend(clock, &deadline_ns))
			return false;
		if (ended <= 0 &&
		    ppoll(&(struct pollfd){signals, POLLIN, 0}, 1,
			  deadline_ns == NO_DEADLINE ? NULL : &left, NULL) > 0 &&
		    read(signals, &info, sizeof(info)) > 0 && info.ssi_signo != SIGCHLD &&
		    info.ssi_code != SI_KERNEL)
			kill(child, (int)info.ssi_signo);
	}
	return true;
}

static void tell_limits(const struct corrected_clock *clock)
{
	struct clock_report report = corrected_report(clock);

	if (report.bypass)
		fprintf(stderr, "lull: '%s' %s\n", report.bypass_name,
			corrected_bypass_phrase(report.bypass));
	if (report.uncovered)
		fprintf(stderr, "lull: the command uses %s\n",
			corrected_uncovered_phrase(report.uncovered));
}

int exec_once(const struct strlist *command, struct clock_settings settings, double timeout_s)
{
	static const int heard[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
	struct corrected_clock clock;
	sigset_t set, before;
	struct error err;
	int status = 0;

	if (corrected_check())
		return complain("%s", corrected_check());
	sigemptyset(&set);
	for (size_t i = 0; i < COUNT_OF(heard); i++)
		sigaddset(&set, heard[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, &before);
	settings.cpus = host_cpu_count();
	if (corrected_open(&clock, settings, &err) < 0)
		return complain("%s", err.text);
	tree_adopt_orphans();
	int signals = signalfd(-1, &set, SFD_CLOEXEC);
	pid_t child = signals < 0 ? -1 : start(command, &clock, &before);

	if (child < 0) {
		status = complain("cannot start a process: %s", strerror(errno));
	} else if (!await(child, signals, &clock,
			  timeout_s > 0 ? clock_now_ns() + (int64_t)(timeout_s * 1e9) : NO_DEADLINE,
			  &status)) {
		tree_kill_descendants(NULL);
		status = STATUS_OVERRAN;
	} else {
		status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
		if (status != STATUS_NOT_RUN)
			tell_limits(&clock);
	}
	corrected_close(&clock);
	close(signals);
	return status;
}
