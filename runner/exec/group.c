#include "exec/group.h"

#include "base/file.h"
#include "base/mem.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	LEADER_STACK_BYTES = 64 << 10
};

static struct {
	pid_t parent; /* a forked copy of this process has none of them */
	pid_t *items;
	size_t count;
} leaders;

void group_forget_all(void)
{
	for (size_t i = 0; i < leaders.count && leaders.parent == getpid(); i++)
		TEMP_FAILURE_RETRY(waitpid(leaders.items[i], NULL, __WCLONE));
	free(leaders.items);
	leaders.items = NULL;
	leaders.count = 0;
}

static int lead_group(void *unused)
{
	(void)unused;
	return setpgid(0, 0);
}

static pid_t start_leader(void)
{
	static _Alignas(16) char stack[LEADER_STACK_BYTES];

	/* It sends no signal as it ends, which is what hides it from wait. */
	return clone(lead_group, stack + sizeof(stack), CLONE_VM | CLONE_VFORK, NULL);
}

pid_t group_get(size_t number)
{
	if (leaders.parent != getpid()) {
		if (!leaders.parent)
			atexit(group_forget_all);
		group_forget_all();
		leaders.parent = getpid();
	}
	while (leaders.count <= number) {
		pid_t leader = start_leader();

		if (leader < 0)
			return 0;
		*APPEND(leaders.items, leaders.count) = leader;
	}
	return leaders.items[number];
}

bool group_is_leader(pid_t process)
{
	for (size_t i = 0; i < leaders.count; i++)
		if (leaders.items[i] == process)
			return leaders.parent == getpid();
	return false;
}

void group_kill(pid_t child)
{
	pid_t group = getpgid(child);

	if (group > 1 && group != getpgrp() && group != getpgid(getppid()))
		kill(-group, SIGKILL);
}

pid_t group_fork(void)
{
	pid_t leader = start_leader(), child = leader < 0 ? -1 : fork();
	int cause = errno;

	/* In both processes, since either may run first. */
	if (child >= 0)
		setpgid(child, leader);
	if (child && leader > 0)
		TEMP_FAILURE_RETRY(waitpid(leader, NULL, __WCLONE));
	errno = cause;
	return child;
}

void group_signal(pid_t child, int number)
{
	pid_t group = getpgid(child);

	if (group > 1 && group != getpgrp())
		kill(-group, number);
}

void group_leave_terminal(void)
{
	int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (terminal >= 0)
		ioctl(terminal, TIOCNOTTY);
	fd_close(&terminal);
}

void group_begin_session(void)
{
	int nice = getpriority(PRIO_PROCESS, 0);
	char text[16];

	setsid();
	int autogroup = nice < 0 ? open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC) : -1;

	if (autogroup >= 0)
		fd_write_all(autogroup, text, (size_t)snprintf(text, sizeof(text), "%d", nice));
	fd_close(&autogroup);
}
