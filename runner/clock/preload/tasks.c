/* Threads and processes coming and going. A new one counts before it first runs, and the clock is
 * brought up to date before the kernel's record of one is lost. */
#include "clock/preload/library.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct start {
	void *(*function)(void *);
	void *argument;
};

static pthread_key_t end_key;

static void end_thread(void *unused)
{
	(void)unused;
	pacing_end_thread();
	library_update(0);
}

static void make_key(void)
{
	pthread_key_create(&end_key, end_thread);
}

static void *run_thread(void *record)
{
	struct start start = *(struct start *)record;
	uint64_t mask = account_lock(page);

	library_self();
	account_unlock(page, mask);
	pacing_start_thread();
	free(record);
	pthread_setspecific(end_key, &end_key);
	return start.function(start.argument);
}

/* Only /proc gives the number of a thread that has not run yet. */
static void enter_threads(void)
{
	_Alignas(struct dirent64) char entries[2048];
	long fd = KERNEL(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC), got;
	pid_t process = (pid_t)KERNEL(getpid);
	uint64_t mask = account_lock(page);

	while ((got = KERNEL(getdents64, fd, entries, sizeof(entries))) > 0) {
		for (char *at = entries; at < entries + got;
		     at += ((struct dirent64 *)at)->d_reclen) {
			pid_t thread = 0;

			for (const char *digit = ((struct dirent64 *)at)->d_name; *digit >= '0';
			     digit++)
				thread = thread * 10 + (*digit - '0');
			if (thread)
				account_enter(page, process, thread);
		}
	}
	account_unlock(page, mask);
	KERNEL(close, fd);
}

WRAPPER int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			   void *(*function)(void *), void *argument)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct start *start = attached() ? malloc(sizeof(*start)) : NULL;

	if (!start)
		return NEXT(pthread_create)(thread, attributes, function, argument);
	pthread_once(&once, make_key);
	*start = (struct start){function, argument};
	int result = NEXT(pthread_create)(thread, attributes, run_thread, start);
	int64_t start_ns = library_cost_starts();

	if (result)
		free(start);
	else
		enter_threads();
	library_cost_ends(start_ns);
	return result;
}

/* A thread's record is lost with its last wait in it. But from its last update until its joiner
 * wakes, one of the two always wants a CPU. */
WRAPPER int pthread_join(pthread_t thread, void **value)
{
	if (!attached())
		return NEXT(pthread_join)(thread, value);
	library_update(0);
	int result = NEXT(pthread_join)(thread, value);

	library_update(1);
	return result;
}

void tasks_enter_process(pid_t child)
{
	uint64_t mask = account_lock(page);

	account_enter(page, child, child);
	account_unlock(page, mask);
}

WRAPPER pid_t fork(void)
{
	pid_t child = NEXT(fork)();

	if (child > 0 && page)
		tasks_enter_process(child);
	return child;
}

/* Looks before reaping. What the look finds, or its error, the real call finds again at once. */
static int peek_at_child(idtype_t kind, id_t id, int options)
{
	siginfo_t info = {0};

	if (!attached())
		return 0;
	if (NEXT(waitid)(kind, id, &info, options | WNOWAIT) < 0)
		return errno == EINTR ? -1 : 0;
	if (info.si_pid)
		library_update(0);
	return 0;
}

WRAPPER int waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
	return peek_at_child(kind, id, options) < 0 ? -1 : NEXT(waitid)(kind, id, info, options);
}

WRAPPER pid_t wait4(pid_t child, int *status, int options, struct rusage *usage)
{
	idtype_t kind = child > 0 ? P_PID : child == -1 ? P_ALL : P_PGID;

	if (peek_at_child(kind, child ? (id_t)labs(child) : (id_t)getpgrp(), options | WEXITED) < 0)
		return -1;
	return NEXT(wait4)(child, status, options, usage);
}

WRAPPER pid_t wait3(int *status, int options, struct rusage *usage)
{
	return wait4(-1, status, options, usage);
}

WRAPPER pid_t waitpid(pid_t child, int *status, int options)
{
	return wait4(child, status, options, NULL);
}

WRAPPER pid_t wait(int *status)
{
	return wait4(-1, status, 0, NULL);
}
