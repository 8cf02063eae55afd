#include "measure/service.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/interrupt.h"
#include "exec/spawn.h"
#include "exec/tree.h"
#include "measure/untimed.h"
#include "shell/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define READY_LIMIT_NS (60 * NS_PER_S)
#define GRACE_NS (2 * NS_PER_S)
#define LONGEST_NAP_NS (100 * NS_PER_MS)

enum {
	LOGGED_BYTES = 4000
};

/* A file, since nobody would read a pipe in time. */
static int open_output(const struct services *services, size_t index, int flags)
{
	char *path = xasprintf("%s.service-%zu.log", services->shell->tmp_base, index + 1);
	int fd = open(path, flags | O_CLOEXEC, 0666);

	free(path);
	return fd;
}

static void log_output(const struct services *services, size_t index)
{
	int fd = open_output(services, index, O_RDONLY);
	char tail[LOGGED_BYTES + 1] = "";

	if (fd >= 0 &&
	    pread(fd, tail, LOGGED_BYTES, MAX(lseek(fd, 0, SEEK_END) - LOGGED_BYTES, 0)) > 0)
		buf_printf(services->shell->log, "# the output of %s:\n%s\n",
			   services->step->fixtures.services.items[index], tail);
	fd_close(&fd);
}

static pid_t spawn(const struct services *services, size_t index, struct error *err)
{
	struct program *program = program_prepare(
		services->shell, services->step->fixtures.services.items[index], err);
	int output = open_output(services, index, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
	int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t all, usual;

	/* Or a request to stop could reach this process's handler in the child. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	pid_t pid = program && output >= 0 && input >= 0 ? fork() : -1;

	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		interrupt_uninstall();
		sigprocmask(SIG_SETMASK, &usual, NULL);
		setsid();
		dup2(input, STDIN_FILENO);
		dup2(output, STDOUT_FILENO);
		dup2(output, STDERR_FILENO);
		program_become(program, NULL);
	}
	if (pid < 0 && program)
		error_format_errno(err, "cannot start it");
	sigprocmask(SIG_SETMASK, &usual, NULL);
	fd_close(&input);
	fd_close(&output);
	program_free(program);
	return pid;
}

/* The shell may have reaped it. */
static bool has_ended(pid_t child)
{
	return waitpid(child, NULL, WNOHANG) != 0;
}

int services_check(const struct services *services, struct outcome *failure)
{
	for (size_t i = 0; services->pids && i < services->step->fixtures.services.count; i++) {
		if (!has_ended(services->pids[i]))
			continue;
		log_output(services, i);
		*failure = (struct outcome){ENDING_EXIT, 1, .line = services->step->line};
		return error_set(&failure->note,
				 "the service '%.200s' ended early; it must stay in the foreground",
				 services->step->fixtures.services.items[i]);
	}
	return 0;
}

static int ask(const struct services *services, bool last_time, struct outcome *outcome)
{
	const struct strlist *commands = &services->step->fixtures.ready;

	for (size_t i = 0; i < commands->count; i++) {
		struct untimed untimed = {commands->items[i], services->step->line,
					  .may_fail = !last_time};

		if (untimed_run(services->shell, &untimed, outcome) < 0)
			return error_wrap(&outcome->note, "READY");
	}
	return 0;
}

int services_ask(const struct services *services, bool *ready, struct outcome *failure)
{
	*ready = ask(services, false, failure) == 0;
	if (!*ready && failure->ending == ENDING_EXIT && failure->status == STATUS_NOT_RUN)
		failure->ending = ENDING_ERROR;
	return *ready || failure->ending == ENDING_EXIT ? 0 : -1;
}

static int await_ready(const struct services *services, struct outcome *failure)
{
	int64_t until_ns = clock_now_ns() + READY_LIMIT_NS, nap_ns = 2 * NS_PER_MS;

	while (clock_now_ns() < until_ns) {
		bool ready;

		if (services_ask(services, &ready, failure) < 0 ||
		    services_check(services, failure) < 0)
			return -1;
		if (ready)
			return 0;
		clock_sleep_ns(nap_ns);
		nap_ns = MIN(nap_ns * 2, LONGEST_NAP_NS);
	}
	if (ask(services, true, failure) == 0)
		return 0;
	for (size_t i = 0; i < services->step->fixtures.services.count; i++)
		log_output(services, i);
	return error_wrap(&failure->note, "the service was not ready after %g s",
			  seconds_of(READY_LIMIT_NS));
}

int services_start(struct services *services, struct outcome *failure)
{
	if (!services->step || services->pids)
		return 0;
	size_t count = services->step->fixtures.services.count;

	services->pids = xcalloc(count, sizeof(pid_t));
	for (size_t i = 0; i < count; i++) {
		*failure = (struct outcome){ENDING_ERROR, .line = services->step->line};
		if ((services->pids[i] = spawn(services, i, &failure->note)) < 0)
			return error_wrap(&failure->note, "SERVICE");
	}
	return await_ready(services, failure);
}

struct processes {
	pid_t *pids;
	size_t count;
};

static void note_process(pid_t process, pid_t thread, void *context)
{
	struct processes *processes = context;

	if (process == thread)
		*APPEND(processes->pids, processes->count) = process;
}

/* Their orphans become this process's children. Returns whether all are gone. */
static bool end_all(struct processes *processes, int signal)
{
	for (size_t i = 0; i < processes->count; i++)
		kill(processes->pids[i], signal);
	for (int64_t until_ns = clock_now_ns() + GRACE_NS;
	     processes->count && clock_now_ns() < until_ns;) {
		clock_sleep_ns(NS_PER_MS);
		for (size_t i = processes->count; i--;) {
			pid_t pid = processes->pids[i];

			if (waitpid(pid, NULL, WNOHANG) == pid || kill(pid, 0) < 0)
				processes->pids[i] = processes->pids[--processes->count];
		}
	}
	return !processes->count;
}

void services_stop(struct services *services)
{
	struct processes processes = {0};

	for (size_t i = 0; services->pids && i < services->step->fixtures.services.count; i++)
		if (services->pids[i] > 0 && !has_ended(services->pids[i]))
			tree_visit(services->pids[i], note_process, &processes);
	if (!end_all(&processes, SIGTERM))
		end_all(&processes, SIGKILL);
	free(processes.pids);
	free(services->pids);
	services->pids = NULL;
}
