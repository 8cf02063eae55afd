#include "pool/worker_set.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/group.h"
#include "exec/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	SPARE_DESCRIPTORS = 16, /* for the main process's own needs */
};

/* How long to go on killing what a dead worker left. */
#define SWEEP_NS (2 * NS_PER_S)

struct sweep {
	const struct worker_set *worker_set;
	bool found;
};

unsigned worker_set_capacity(void)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	return (unsigned)MIN(MAX(limit.rlim_cur, SPARE_DESCRIPTORS + 1) - SPARE_DESCRIPTORS,
			     INT_MAX);
}

static bool has_child(idtype_t kind, pid_t process)
{
	siginfo_t info;

	return waitid(kind, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void note_earlier_child(pid_t process, pid_t thread, void *context)
{
	struct worker_set *worker_set = context;

	if (process == thread)
		*APPEND(worker_set->earlier_children, worker_set->earlier_count) = process;
}

int worker_set_open(struct worker_set *worker_set, struct error *err)
{
	sigset_t handled = tree_child_signal();

	/* In `lull > >(tee log)`, tee is a child of lull's. */
	if (has_child(P_ALL, 0))
		tree_visit(getpid(), note_earlier_child, worker_set);
	tree_adopt_orphans();
	sigaddset(&handled, SIGTSTP);
	sigprocmask(SIG_BLOCK, &handled, &worker_set->old_mask);
	worker_set->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	worker_set->signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (worker_set->bell < 0 || worker_set->signals < 0)
		return error_errno(err, "cannot start a worker");
	return 0;
}

static int find_idle(const struct worker_set *worker_set)
{
	for (unsigned i = 0; i < worker_set->count; i++)
		if (worker_set->workers[i].pid && worker_set->workers[i].test == NO_TEST)
			return (int)i;
	return -1;
}

static int find_process(const struct worker_set *worker_set, pid_t process)
{
	for (unsigned i = 0; i < worker_set->count; i++)
		if (worker_set->workers[i].pid == process)
			return (int)i;
	return -1;
}

bool worker_set_has_room(const struct worker_set *worker_set)
{
	return worker_set->alive < worker_set->limit || find_idle(worker_set) >= 0;
}

static _Noreturn void become_worker(struct worker_set *worker_set, pid_t parent, const int ends[2])
{
	close(ends[0]);
	close(worker_set->signals);
	for (unsigned i = 0; i < worker_set->count; i++)
		fd_close(&worker_set->workers[i].inbox.socket);
	scheduler_disown(worker_set->scheduler);
	/* In the background of a terminal, a command that touched it would be stopped. */
	group_leave_terminal();
	worker_main(parent, ends[1], worker_set->bell, worker_set->queue, worker_set->options);
}

static int start_worker(struct worker_set *worker_set, struct worker *worker, struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start a worker");
	fflush(NULL);
	*worker = (struct worker){.pid = fork(), .test = NO_TEST, .inbox.socket = ends[0]};
	if (worker->pid == 0)
		become_worker(worker_set, parent, ends);
	int rc = worker->pid < 0 ? error_errno(err, "cannot start a worker") : 0;

	close(ends[1]);
	if (rc < 0)
		close(ends[0]);
	return rc;
}

int worker_set_enlist(struct worker_set *worker_set, struct error *err)
{
	int number = find_idle(worker_set);
	struct worker worker;

	if (number >= 0)
		return number;
	if (start_worker(worker_set, &worker, err) < 0) {
		worker_set->limit = worker_set->alive;
		return -1;
	}
	number = find_process(worker_set, 0);
	if (number < 0) {
		number = (int)worker_set->count;
		(void)APPEND(worker_set->workers, worker_set->count);
	}
	worker_set->workers[number] = worker;
	worker_set->alive++;
	scheduler_seat(worker_set->scheduler, (unsigned)number, worker.pid);
	return number;
}

static bool is_orphan(const struct worker_set *worker_set, pid_t process, pid_t thread)
{
	if (process != thread || find_process(worker_set, process) >= 0 ||
	    !has_child(P_PID, process))
		return false;
	for (size_t i = 0; i < worker_set->earlier_count; i++)
		if (worker_set->earlier_children[i] == process)
			return false;
	return true;
}

static void reap_if_orphan(pid_t process, pid_t thread, void *worker_set)
{
	if (is_orphan(worker_set, process, thread))
		waitpid(process, NULL, WNOHANG);
}

static void kill_if_orphan(pid_t process, pid_t thread, void *context)
{
	struct sweep *sweep = context;

	if (!is_orphan(sweep->worker_set, process, thread))
		return;
	group_kill(process);
	sweep->found |= kill(process, SIGKILL) == 0;
	waitpid(process, NULL, WNOHANG);
}

/* A dead worker's children become ours, and theirs do as they die. */
static void kill_orphans(const struct worker_set *worker_set)
{
	int64_t until_ns = clock_now_ns() + SWEEP_NS;

	for (;;) {
		struct sweep sweep = {.worker_set = worker_set};

		tree_visit(getpid(), kill_if_orphan, &sweep);
		if (!sweep.found || clock_now_ns() > until_ns)
			break;
		clock_sleep_ns(NS_PER_MS);
	}
}

int worker_set_reap(struct worker_set *worker_set, int *status)
{
	for (unsigned i = 0; i < worker_set->count; i++) {
		struct worker *worker = &worker_set->workers[i];

		if (!worker->pid || waitpid(worker->pid, status, WNOHANG | WUNTRACED) <= 0)
			continue;
		if (WIFSTOPPED(*status)) {
			kill(worker->pid, SIGCONT);
			continue;
		}
		worker->pid = 0;
		worker_set->alive--;
		if (*status != 0)
			kill_orphans(worker_set);
		return (int)i;
	}
	if (worker_set->ends_orphans)
		tree_visit(getpid(), reap_if_orphan, worker_set);
	return -1;
}

void worker_set_dismiss(const struct worker_set *worker_set, int signal_number)
{
	for (unsigned i = 0; i < worker_set->count; i++) {
		if (!worker_set->workers[i].pid)
			continue;
		if (signal_number)
			kill(worker_set->workers[i].pid, signal_number);
		shutdown(worker_set->workers[i].inbox.socket, SHUT_WR);
	}
}

void worker_set_close(struct worker_set *worker_set)
{
	if (worker_set->ends_orphans)
		kill_orphans(worker_set);
	fd_close(&worker_set->bell);
	fd_close(&worker_set->signals);
	sigprocmask(SIG_SETMASK, &worker_set->old_mask, NULL);
	free(worker_set->workers);
	free(worker_set->earlier_children);
}
