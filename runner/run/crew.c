#include "run/crew.h"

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
	const struct crew *crew;
	bool found;
};

unsigned crew_capacity(void)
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

static void note_stranger(pid_t process, pid_t thread, void *context)
{
	struct crew *crew = context;

	if (process == thread)
		*APPEND(crew->strangers, crew->stranger_count) = process;
}

int crew_open(struct crew *crew, struct error *err)
{
	sigset_t watched;

	/* In `lull > >(tee log)`, tee is a child of lull's. */
	if (has_child(P_ALL, 0))
		tree_visit(getpid(), note_stranger, crew);
	tree_adopt_orphans();
	sigemptyset(&watched);
	sigaddset(&watched, SIGCHLD);
	sigaddset(&watched, SIGTSTP);
	sigprocmask(SIG_BLOCK, &watched, &crew->old_mask);
	crew->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	crew->signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
	if (crew->bell < 0 || crew->signals < 0)
		return error_errno(err, "cannot start a worker");
	return 0;
}

static int find_idle(const struct crew *crew)
{
	for (unsigned i = 0; i < crew->count; i++)
		if (crew->workers[i].pid && crew->workers[i].test == NO_TEST)
			return (int)i;
	return -1;
}

static int find_process(const struct crew *crew, pid_t process)
{
	for (unsigned i = 0; i < crew->count; i++)
		if (crew->workers[i].pid == process)
			return (int)i;
	return -1;
}

bool crew_has_room(const struct crew *crew)
{
	return crew->alive < crew->limit || find_idle(crew) >= 0;
}

static _Noreturn void become_worker(struct crew *crew, pid_t parent, const int ends[2])
{
	close(ends[0]);
	close(crew->signals);
	for (unsigned i = 0; i < crew->count; i++)
		fd_close(&crew->workers[i].inbox.socket);
	scheduler_disown(crew->scheduler);
	/* In the background of a terminal, a command that touched it would be stopped. */
	group_leave_terminal();
	worker_main(parent, ends[1], crew->bell, crew->queue, crew->options);
}

static int start_worker(struct crew *crew, struct worker *worker, struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start a worker");
	fflush(NULL);
	*worker = (struct worker){.pid = fork(), .test = NO_TEST, .inbox.socket = ends[0]};
	if (worker->pid == 0)
		become_worker(crew, parent, ends);
	int rc = worker->pid < 0 ? error_errno(err, "cannot start a worker") : 0;

	close(ends[1]);
	if (rc < 0)
		close(ends[0]);
	return rc;
}

int crew_enlist(struct crew *crew, struct error *err)
{
	int number = find_idle(crew);
	struct worker worker;

	if (number >= 0)
		return number;
	if (start_worker(crew, &worker, err) < 0) {
		crew->limit = crew->alive;
		return -1;
	}
	number = find_process(crew, 0);
	if (number < 0) {
		number = (int)crew->count;
		(void)APPEND(crew->workers, crew->count);
	}
	crew->workers[number] = worker;
	crew->alive++;
	scheduler_seat(crew->scheduler, (unsigned)number, worker.pid);
	return number;
}

static bool is_orphan(const struct crew *crew, pid_t process, pid_t thread)
{
	if (process != thread || find_process(crew, process) >= 0 || !has_child(P_PID, process))
		return false;
	for (size_t i = 0; i < crew->stranger_count; i++)
		if (crew->strangers[i] == process)
			return false;
	return true;
}

static void reap_if_orphan(pid_t process, pid_t thread, void *crew)
{
	if (is_orphan(crew, process, thread))
		waitpid(process, NULL, WNOHANG);
}

static void kill_if_orphan(pid_t process, pid_t thread, void *context)
{
	struct sweep *sweep = context;

	if (!is_orphan(sweep->crew, process, thread))
		return;
	group_kill(process);
	sweep->found |= kill(process, SIGKILL) == 0;
	waitpid(process, NULL, WNOHANG);
}

/* A dead worker's children become ours, and theirs do as they die. */
static void kill_orphans(const struct crew *crew)
{
	int64_t until_ns = clock_now_ns() + SWEEP_NS;

	for (;;) {
		struct sweep sweep = {.crew = crew};

		tree_visit(getpid(), kill_if_orphan, &sweep);
		if (!sweep.found || clock_now_ns() > until_ns)
			break;
		clock_sleep_ns(NS_PER_MS);
	}
}

int crew_reap(struct crew *crew, int *status)
{
	for (unsigned i = 0; i < crew->count; i++) {
		struct worker *worker = &crew->workers[i];

		if (!worker->pid || waitpid(worker->pid, status, WNOHANG | WUNTRACED) <= 0)
			continue;
		if (WIFSTOPPED(*status)) {
			kill(worker->pid, SIGCONT);
			continue;
		}
		worker->pid = 0;
		crew->alive--;
		if (*status != 0)
			kill_orphans(crew);
		return (int)i;
	}
	if (crew->has_lodgers)
		tree_visit(getpid(), reap_if_orphan, crew);
	return -1;
}

void crew_dismiss(const struct crew *crew, int signal_number)
{
	for (unsigned i = 0; i < crew->count; i++) {
		if (!crew->workers[i].pid)
			continue;
		if (signal_number)
			kill(crew->workers[i].pid, signal_number);
		shutdown(crew->workers[i].inbox.socket, SHUT_WR);
	}
}

void crew_close(struct crew *crew)
{
	if (crew->has_lodgers)
		kill_orphans(crew);
	fd_close(&crew->bell);
	fd_close(&crew->signals);
	sigprocmask(SIG_SETMASK, &crew->old_mask, NULL);
	free(crew->workers);
	free(crew->strangers);
}
