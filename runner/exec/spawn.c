#include "exec/spawn.h"

#include "base/file.h"
#include "clock/corrected.h"
#include "exec/group.h"
#include "exec/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* For code that runs in the parent's memory and never returns: ASan's marks would stay there. */
#define SHARES_MEMORY __attribute__((no_sanitize("address")))

enum {
	CHILD_STACK_BYTES = 64 << 10
};

enum fault {
	FAULT_NONE,
	FAULT_DESCRIPTORS,
	FAULT_FOLDER,
	FAULT_LIMIT,
	FAULT_EXEC,
};

struct attempt {
	const struct spawn *spawn;
	enum fault fault;
	int cause;
	pid_t child;
};

SHARES_MEMORY static int place_descriptors(const int wanted[3])
{
	int from[3];

	/* One of 0 to 2 that is wanted elsewhere could be overwritten before it is copied. */
	for (int fd = 0; fd < 3; fd++) {
		bool in_the_way = wanted[fd] < 3 && wanted[fd] != fd;

		from[fd] = in_the_way ? fcntl(wanted[fd], F_DUPFD_CLOEXEC, 3) : wanted[fd];
	}
	for (int fd = 0; fd < 3; fd++)
		if ((from[fd] == fd ? fcntl(fd, F_SETFD, 0) : dup2(from[fd], fd)) < 0)
			return -1;
	return 0;
}

SHARES_MEMORY static enum fault set_up(const struct spawn *spawn)
{
	static const sigset_t no_signals;

	if (spawn->group && (spawn->tool || !spawn->own_session))
		setpgid(0, spawn->group);
	if (place_descriptors(spawn->fds) < 0)
		return FAULT_DESCRIPTORS;
	if (chdir(spawn->cwd) < 0)
		return FAULT_FOLDER;
	fd_close_from(3);
	if (spawn->limits.has_umask)
		umask(spawn->limits.umask);
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		struct rlimit both = {spawn->limits.limit[resource], spawn->limits.limit[resource]};

		if (spawn->limits.has_limit[resource] && setrlimit(resource, &both) < 0)
			return FAULT_LIMIT;
	}
	sigprocmask(SIG_SETMASK, &no_signals, NULL);
	return FAULT_NONE;
}

SHARES_MEMORY static void try_program(struct attempt *attempt)
{
	const struct spawn *spawn = attempt->spawn;
	enum fault fault = set_up(spawn);

	if (fault == FAULT_NONE) {
		footprint_exec(&spawn->footprint, spawn->path, spawn->argv, spawn->envp);
		fault = FAULT_EXEC;
	}
	attempt->cause = errno;
	attempt->fault = fault;
}

/* Returns only on a failure. */
static void try_tool(struct attempt *attempt)
{
	const struct spawn *spawn = attempt->spawn;
	int argc = 0;

	interrupt_uninstall();
	attempt->fault = set_up(spawn);
	attempt->cause = errno;
	if (attempt->fault != FAULT_NONE)
		return;
	while (spawn->argv[argc])
		argc++;
	environ = spawn->envp;
	optind = 0;
	__fpurge(stdout); /* what the parent had not yet written */
	int status = spawn->tool(argc, spawn->argv);

	_exit(fflush(stdout) == 0 || status ? status : 1);
}

static void describe(const struct attempt *attempt, struct error *err)
{
	const struct spawn *spawn = attempt->spawn;

	error_format(err, "%s", strerror(attempt->cause));
	if (attempt->fault == FAULT_FOLDER)
		error_prefix(err, "cannot enter the folder %s", spawn->cwd);
	else if (attempt->fault == FAULT_LIMIT)
		error_prefix(err, "cannot apply ulimit");
	else if (attempt->fault == FAULT_EXEC && attempt->cause == ENOEXEC)
		error_format(err, "it is not a program for this machine, nor a script with #!");
	else if (attempt->fault == FAULT_EXEC && attempt->cause == ENOENT)
		error_format(err, "the interpreter or loader that it names does not exist");
	error_prefix(err, "cannot start '%s'", spawn->argv[0]);
}

void spawn_give_up(const struct error *err)
{
	dprintf(STDERR_FILENO, "%s\n", err->text);
	_exit(STATUS_NOT_RUN);
}

void spawn_become(const struct spawn *spawn)
{
	struct attempt attempt = {.spawn = spawn};
	struct error err;

	if (spawn->tool)
		try_tool(&attempt);
	else
		try_program(&attempt);
	describe(&attempt, &err);
	spawn_give_up(&err);
}

SHARES_MEMORY static int program_child(void *attempt)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	try_program(attempt);
	return STATUS_NOT_RUN;
}

/* The child borrows this process's memory until it execs, so no page table is copied. Signals need
 * no blocking meanwhile: lull's handlers do nothing that is wrong in either process. */
static void clone_program(struct attempt *attempt, int flags)
{
	static _Alignas(16) char stack[CHILD_STACK_BYTES];

	attempt->child = clone(program_child, stack + sizeof(stack),
			       CLONE_VM | CLONE_VFORK | SIGCHLD | flags, attempt);
	if (attempt->child < 0)
		attempt->cause = errno;
}

/* A process can join a session only by inheriting it, so the leader starts the program, as its own
 * sibling, and exits. */
static int session_leader(void *attempt)
{
	group_begin_session();
	clone_program(attempt, CLONE_PARENT);
	return 0;
}

static void clone_in_session(struct attempt *attempt)
{
	static _Alignas(16) char stack[CHILD_STACK_BYTES];
	pid_t leader = clone(session_leader, stack + sizeof(stack),
			     CLONE_VM | CLONE_VFORK | SIGCHLD, attempt);

	if (leader < 0)
		attempt->cause = errno;
	else
		TEMP_FAILURE_RETRY(waitpid(leader, NULL, 0));
}

static pid_t start_program(struct attempt *attempt)
{
	attempt->child = -1;
	if (attempt->spawn->own_session)
		clone_in_session(attempt);
	else
		clone_program(attempt, 0);
	if (attempt->child < 0 || attempt->fault == FAULT_NONE)
		return attempt->child;
	TEMP_FAILURE_RETRY(waitpid(attempt->child, NULL, 0));
	return -1;
}

static pid_t start_tool(struct attempt *attempt)
{
	pid_t child = fork();

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		spawn_become(attempt->spawn);
	}
	attempt->cause = errno;
	return child;
}

pid_t spawn_start(const struct spawn *spawn, struct error *err)
{
	struct spawn own = *spawn;
	struct attempt attempt = {.spawn = &own};
	bool takes_clock = spawn->clock && !spawn->tool && !spawn->keeps_real_clock;

	if (takes_clock)
		own.envp = corrected_hand_on(spawn->clock, spawn->path, spawn->envp);
	pid_t child = spawn->tool ? start_tool(&attempt) : start_program(&attempt);

	if (takes_clock)
		free(own.envp);
	if (spawn->clock && child > 0)
		corrected_adopt(spawn->clock, child, child, spawn->tool);
	if (child < 0) {
		describe(&attempt, err);
		errno = attempt.cause;
	}
	return child;
}
