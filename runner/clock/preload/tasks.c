/* Threads and processes coming and going. A new one counts before it first runs, and the clock is
 * brought up to date before the kernel's record of one is lost. */
#include "clock/preload/library.h"

#include "base/mem.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not from malloc: a sanitizer's may not be called before it has seen the thread start. */
static struct start {
	atomic_bool is_taken;
	void *(*function)(void *);
	void *argument;
	uint32_t name;
} starts[256];

static pthread_key_t end_key;

void tasks_end(bool whole_process)
{
	pid_t process = (pid_t)KERNEL(getpid), thread = (pid_t)KERNEL(gettid);
	struct lock lock;

	if (!page)
		return;
	bool is_busy = page->lock || reading_real_ns() < page->rests_until_ns;

	if ((clock_corrects(page) || (page->settings.records && (whole_process || !is_busy))) &&
	    lock_page(page, &lock)) {
		account_update(page, page_find_task(page, thread), FAR_NS);
		lock_release(lock);
	}
	FOR_EACH_TASK (page, task)
		if (whole_process ? task->process == process : task->thread == thread)
			task->is_ending = true;
}

static void end_thread(void *unused)
{
	(void)unused;
	pacing_end_thread();
	tasks_end(false);
}

static void make_key(void)
{
	pthread_key_create(&end_key, end_thread);
}

static void *run_thread(void *record)
{
	struct start *start = record;
	void *(*function)(void *) = start->function, *argument = start->argument;

	events_start_child(start->name, false);
	start->is_taken = false;
	library_self();
	pacing_start_thread();
	pthread_setspecific(end_key, &end_key);
	return function(argument);
}

static struct start *take_start(void)
{
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (!atomic_exchange(&starts[i].is_taken, true))
			return &starts[i];
	return NULL;
}

static void enter(pid_t process, pid_t thread)
{
	struct lock lock;

	if (!lock_page(page, &lock))
		return;
	struct clock_task *task = account_enter(page, process, thread);

	/* One that has come and gone leaves nothing to count. */
	if (task && KERNEL(tkill, thread, 0) == -ESRCH)
		task->is_ending = true;
	lock_release(lock);
}

static void keep_last(int thread, void *last)
{
	*(pid_t *)last = thread;
}

/* What came before a new task overlaps nothing that it does. */
static void before_new_task(void)
{
	if (clock_corrects(page))
		reading_now_ns();
}

WRAPPER int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			   void *(*function)(void *), void *argument)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct start *start = attached() ? take_start() : NULL;

	if (!start)
		return NEXT(pthread_create)(thread, attributes, function, argument);
	pthread_once(&once, make_key);
	start->function = function;
	start->argument = argument;
	start->name = events_name_child();
	before_new_task();
	int result = NEXT(pthread_create)(thread, attributes, run_thread, start);
	int64_t start_ns = library_cost_starts();
	pid_t process = (pid_t)KERNEL(getpid), newest = process;

	if (result) {
		start->is_taken = false;
		return result;
	}
	/* Only /proc gives the number of a thread that has not run yet. */
	process_list_threads(process, keep_last, &newest);
	enter(process, newest);
	library_cost_ends(start_ns);
	return 0;
}

/* Only a task of the test can end the wait between these two. */
static struct clock_task *begin_inside_wait(void)
{
	struct clock_task *self = attached() && clock_corrects(page) ? library_self() : NULL;

	if (self) {
		reading_now_ns();
		self->wait.is_inside = true;
	}
	return self;
}

static void end_inside_wait(struct clock_task *self)
{
	if (self) {
		reading_now_ns();
		self->wait.is_inside = false;
	}
}

WRAPPER int pthread_join(pthread_t thread, void **value)
{
	struct clock_task *self = begin_inside_wait();
	int result = NEXT(pthread_join)(thread, value);

	end_inside_wait(self);
	return result;
}

void tasks_enter_process(pid_t child)
{
	enter(child, child);
}

void tasks_note_spawn(struct clock_task *parent)
{
	if (parent && parent->awaited == AWAITS_UNKNOWN)
		parent->awaited = AWAITS_TASK;
}

WRAPPER pid_t fork(void)
{
	if (!attached())
		return NEXT(fork)();
	uint32_t name = events_name_child();

	before_new_task();
	pid_t child = NEXT(fork)();

	if (child > 0) {
		tasks_enter_process(child);
	} else if (child == 0) {
		events_start_child(name, true);
		library_self();
		pacing_start_thread();
	}
	return child;
}

WRAPPER void _exit(int status)
{
	tasks_end(true);
	NEXT(_exit)(status);
	__builtin_unreachable();
}

WRAPPER void _Exit(int status)
{
	_exit(status);
}

struct reaping {
	struct clock_task *self;
	uint64_t to_unblock;
	bool was_interrupted;
};

/* Reads a child's last record before it is reaped. A call that waits reaps before any handler of
 * SIGCHLD runs, so that is held back between the two; or, where another child's signal would be
 * held back with it, the look is left out. */
static struct reaping begin_reaping(idtype_t kind, id_t id, int options)
{
	struct reaping reaping = {.self = begin_inside_wait()};
	uint64_t bit = UINT64_C(1) << (SIGCHLD - 1), before = 0;
	uintptr_t action[4] = {0};
	siginfo_t info = {0};
	int cause = errno;

	if (!reaping.self)
		return reaping;
	KERNEL(rt_sigaction, SIGCHLD, NULL, action, sizeof(bit));
	if (action[0] > (uintptr_t)SIG_IGN) {
		if (kind != P_ALL && !(options & WNOHANG))
			return reaping;
		KERNEL(rt_sigprocmask, SIG_BLOCK, &bit, &before, sizeof(bit));
		reaping.to_unblock = bit & ~before;
	}
	reaping.was_interrupted =
		NEXT(waitid)(kind, id, &info, options | WNOWAIT) < 0 && errno == EINTR;
	errno = reaping.was_interrupted ? EINTR : cause;
	if (info.si_pid) {
		page->rests_until_ns = 0;
		library_update(FAR_NS);
	}
	return reaping;
}

static int end_reaping(const struct reaping *reaping, int result)
{
	end_inside_wait(reaping->self);
	if (reaping->to_unblock)
		KERNEL(rt_sigprocmask, SIG_UNBLOCK, &reaping->to_unblock, NULL, sizeof(uint64_t));
	return result;
}

WRAPPER int waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
	struct reaping reaping = begin_reaping(kind, id, options);

	return end_reaping(&reaping,
			   reaping.was_interrupted ? -1 : NEXT(waitid)(kind, id, info, options));
}

WRAPPER pid_t wait4(pid_t child, int *status, int options, struct rusage *usage)
{
	idtype_t kind = child > 0 ? P_PID : child == -1 ? P_ALL : P_PGID;
	struct reaping reaping =
		begin_reaping(kind, child ? (id_t)labs(child) : (id_t)getpgrp(), options | WEXITED);

	return end_reaping(&reaping, reaping.was_interrupted
					     ? -1
					     : NEXT(wait4)(child, status, options, usage));
}

WRAPPER pid_t wait3(int *status, int options, struct rusage *usage)
{
	return wait4(-1, status, options, usage);
}

/* Before 2.31, glibc's wait4 was no point of cancellation. */
WRAPPER pid_t waitpid(pid_t child, int *status, int options)
{
	return departs() ? wait4(child, status, options, NULL)
			 : NEXT(waitpid)(child, status, options);
}

WRAPPER pid_t wait(int *status)
{
	return waitpid(-1, status, 0);
}
