#include "exec/tree.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/group.h"
#include "kernel/proc.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	NAMES_SHOWN = 10,
};

/* How long a process that does not die (another user's, or stuck in the kernel) is waited for. */
#define PATIENCE_NS (5 * NS_PER_S)

struct pids {
	pid_t *items;
	size_t count;
};

struct survivors {
	struct strlist *names;
	pid_t last;
	size_t count;
};

static pid_t spared;

void tree_spare(pid_t child)
{
	spared = child;
}

void tree_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void tree_pass_orphans_up(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 0);
}

static bool is_alive(pid_t thread, struct task_stat *status)
{
	return task_read_stat(thread, status) && status->state != 'Z' && status->state != 'X' &&
	       !status->exiting;
}

/* The entries of /proc that are not processes come as 0. */
static void add_pid(int pid, void *context)
{
	struct pids *pids = context;

	if (pid > 0)
		*APPEND(pids->items, pids->count) = pid;
}

/* For kernels built without CONFIG_PROC_CHILDREN. */
static void search_children(pid_t process, struct pids *out)
{
	struct pids all = {0};
	struct task_stat status;

	proc_list("/proc", add_pid, &all);
	for (size_t i = 0; i < all.count; i++)
		if (task_read_stat(all.items[i], &status) && status.parent == process)
			*APPEND(out->items, out->count) = all.items[i];
	free(all.items);
}

static void list_children(pid_t process, pid_t thread, struct pids *out)
{
	struct buf text = {0};
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", process, thread);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		if (thread == process && access("/proc/thread-self/children", F_OK) < 0)
			search_children(process, out);
		return;
	}
	fd_read_all(fd, SIZE_MAX - 1, &text);
	close(fd);
	char *rest = text.data;

	for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
		*APPEND(out->items, out->count) = child;
	buf_clear(&text);
}

void tree_visit(pid_t root, void (*visit)(pid_t process, pid_t thread, void *context),
		void *context)
{
	struct pids queue = {0};

	*APPEND(queue.items, queue.count) = root;
	for (size_t next = 0; next < queue.count; next++) {
		pid_t process = queue.items[next];
		struct pids threads = {0};

		process_list_threads(process, add_pid, &threads);
		for (size_t i = 0; i < threads.count; i++) {
			visit(process, threads.items[i], context);
			list_children(process, threads.items[i], &queue);
		}
		free(threads.items);
	}
	free(queue.items);
}

static void name_survivor(pid_t process, pid_t thread, void *context)
{
	struct survivors *survivors = context;
	struct task_stat status;

	if (process == survivors->last || process == spared || !is_alive(thread, &status))
		return;
	survivors->last = process;
	if (survivors->count++ < NAMES_SHOWN)
		strlist_adopt(survivors->names, xasprintf("%s (%d)", status.name, process));
}

static void name_survivors(struct strlist *names)
{
	struct survivors survivors = {.names = names, .last = getpid()};

	tree_visit(getpid(), name_survivor, &survivors);
	if (survivors.count > NAMES_SHOWN)
		strlist_adopt(names, xasprintf("%zu more", survivors.count - NAMES_SHOWN));
}

static void count_living(pid_t process, pid_t thread, void *count)
{
	struct task_stat status;

	if (process != getpid() && process != spared && is_alive(thread, &status))
		++*(size_t *)count;
}

sigset_t tree_child_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	return set;
}

bool tree_has_children(void)
{
	size_t living = 0;
	pid_t reaped;

	while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0)
		if (reaped == spared)
			spared = 0;
	if (reaped < 0 || !spared)
		return reaped == 0;
	tree_visit(getpid(), count_living, &living);
	return living;
}

static void kill_if_below(pid_t process, pid_t thread, void *unused __attribute__((unused)))
{
	if (process == thread && process != spared)
		kill(process, SIGKILL);
}

/* Only children, and the spared one's processes, are signalled: a child's number cannot be reused
 * before it is reaped. Their own children are adopted as they die. Returns whether any could be
 * signalled. */
static bool kill_children(void)
{
	struct pids children = {0};
	bool refused = false, signalled = false;

	if (spared)
		tree_visit(spared, kill_if_below, NULL);
	list_children(getpid(), getpid(), &children);
	for (size_t i = 0; i < children.count; i++) {
		if (group_is_leader(children.items[i]) || children.items[i] == spared)
			continue;
		/* Its whole group goes at once, so that none of it can fork on. */
		group_kill(children.items[i]);
		if (kill(children.items[i], SIGKILL) == 0)
			signalled = true;
		else
			refused = true;
	}
	free(children.items);
	return signalled || !refused;
}

void tree_kill_descendants(struct strlist *names)
{
	if (!tree_has_children())
		return;
	if (names)
		name_survivors(names);
	int64_t give_up_ns = clock_now_ns() + PATIENCE_NS;
	int64_t pause_ns = 50 * NS_PER_US;

	while (kill_children() && clock_now_ns() < give_up_ns) {
		clock_sleep_ns(pause_ns);
		if (!tree_has_children())
			break;
		pause_ns = MIN(2 * pause_ns, 2 * NS_PER_MS);
	}
}
