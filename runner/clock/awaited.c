#include "clock/awaited.h"

#include "kernel/syscall.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

/* Their numbers are the same everywhere, and an old C library lacks them. */
enum {
	CALL_IO_URING_ENTER = 426,
	CALL_CLONE3 = 435,
	CALL_EPOLL_PWAIT2 = 441,
};

enum {
	MOST_DESCRIPTORS = 256, /* in one wait */
	MOST_NESTING = 2,       /* of epoll sets */
};

struct look {
	struct clock_page *page;
	const struct clock_task *task;
};

struct pipe_search {
	pid_t process;
	ino_t inode;
	mode_t access; /* of the end that is sought, as its link in /proc shows it */
	bool found;
};

static void check_pipe_end(int fd, void *argument)
{
	struct pipe_search *search = argument;
	struct proc_path path = proc_path(search->process, "/fd/", fd);
	struct stat link, file;

	search->found = search->found || (lstat(path.text, &link) == 0 &&
					  (link.st_mode & (S_IRUSR | S_IWUSR)) == search->access &&
					  stat(path.text, &file) == 0 && S_ISFIFO(file.st_mode) &&
					  file.st_ino == search->inode);
}

static bool holds_other_end(const struct look *look, const char *path, uint64_t inode)
{
	struct pipe_search search = {.inode = inode};
	struct stat link;

	if (lstat(path, &link) < 0)
		return false;
	search.access = ~link.st_mode & (S_IRUSR | S_IWUSR);
	FOR_EACH_TASK (look->page, task) {
		search.process = task->thread;
		if (!search.found && task->thread == task->process)
			proc_list(proc_path(task->thread, "/fd", -1).text, check_pipe_end, &search);
	}
	return search.found;
}

static bool has_peer(const struct clock_page *page, const struct clock_socket *own)
{
	for (unsigned i = 0; i < MIN(page->socket_count, CLOCK_SOCKET_LIMIT); i++) {
		const struct clock_socket *other = &page->sockets[i];

		if (other->port == own->peer_port &&
		    (other->listens || other->peer_port == own->port))
			return true;
	}
	return false;
}

/* Any program may connect to a socket that listens. A step's servers began before its clock, so
 * their sockets are not known: they are taken to serve the test alone, and it to call no other on
 * this machine. */
static bool joins_the_test(const struct look *look, uint64_t inode)
{
	const struct clock_page *page = look->page;
	const struct clock_socket *own = page->sockets;
	const struct clock_socket *end = own + MIN(page->socket_count, CLOCK_SOCKET_LIMIT);

	while (own < end && own->inode != inode)
		own++;
	if (page->settings.has_servers && (own < end ? !own->listens : !look->task->has_library))
		return true;
	return own < end && !own->listens && (!own->peer_port || has_peer(page, own));
}

static enum awaited of_descriptor(const struct look *look, int fd, int depth);

static enum awaited of_epoll(const struct look *look, int fd, int depth)
{
	char text[16 << 10];
	enum awaited worst = AWAITS_TASK;

	if (depth > MOST_NESTING ||
	    !proc_read(proc_path(look->task->thread, "/fdinfo/", fd).text, text, sizeof(text)) ||
	    strlen(text) > sizeof(text) / 2)
		return AWAITS_OUTSIDE;
	for (const char *at = text; worst != AWAITS_OUTSIDE && (at = proc_after(at, "tfd:"));) {
		enum awaited awaited =
			of_descriptor(look, (int)proc_take_number(&at, 10), depth + 1);

		worst = MAX(worst, awaited);
	}
	return worst;
}

static enum awaited of_timerfd(const struct look *look, int fd)
{
	char text[512];

	if (look->task->wait.alarm_ns && look->task->wait.knows_timers)
		return AWAITS_TASK;
	proc_read(proc_path(look->task->thread, "/fdinfo/", fd).text, text, sizeof(text));
	return proc_after(text, "it_value: (0, 0)") ? AWAITS_TASK : AWAITS_REAL_TIME;
}

static enum awaited of_descriptor(const struct look *look, int fd, int depth)
{
	struct proc_path path = proc_path(look->task->thread, "/fd/", fd);
	char name[64] = "";
	const char *inode;

	if (readlink(path.text, name, sizeof(name) - 1) < 0 || *name == '/')
		return AWAITS_OUTSIDE;
	if ((inode = proc_after(name, "pipe:[")))
		return holds_other_end(look, path.text, proc_take_number(&inode, 10))
			       ? AWAITS_TASK
			       : AWAITS_OUTSIDE;
	if ((inode = proc_after(name, "socket:[")))
		return joins_the_test(look, proc_take_number(&inode, 10)) ? AWAITS_TASK
									  : AWAITS_OUTSIDE;
	if (strstr(name, "[eventpoll]"))
		return of_epoll(look, fd, depth);
	if (strstr(name, "[timerfd]"))
		return of_timerfd(look, fd);
	return strstr(name, "[eventfd]") || strstr(name, "[signalfd]") || strstr(name, "[pidfd]")
		       ? AWAITS_TASK
		       : AWAITS_OUTSIDE;
}

static bool read_memory(const struct look *look, uint64_t address, void *bytes, size_t length)
{
	int fd = open(proc_path(look->task->thread, "/mem", -1).text, O_RDONLY | O_CLOEXEC);
	bool whole = fd >= 0 && pread(fd, bytes, length, (off_t)address) == (ssize_t)length;

	if (fd >= 0)
		close(fd);
	return whole;
}

static enum awaited of_poll(const struct look *look, uint64_t address, uint64_t count)
{
	struct pollfd fds[MOST_DESCRIPTORS];
	enum awaited worst = AWAITS_TASK;

	if (count > MOST_DESCRIPTORS ||
	    (count && !read_memory(look, address, fds, count * sizeof(*fds))))
		return AWAITS_OUTSIDE;
	for (size_t i = 0; i < count && worst != AWAITS_OUTSIDE; i++) {
		enum awaited awaited = fds[i].fd < 0 ? worst : of_descriptor(look, fds[i].fd, 0);

		worst = MAX(worst, awaited);
	}
	return worst;
}

static enum awaited of_select(const struct look *look, const uint64_t *arguments)
{
	unsigned count = (unsigned)arguments[0];
	enum awaited worst = count > FD_SETSIZE ? AWAITS_OUTSIDE : AWAITS_TASK;

	for (size_t i = 1; i <= 3 && worst != AWAITS_OUTSIDE; i++) {
		fd_set set;

		FD_ZERO(&set);
		if (arguments[i] && !read_memory(look, arguments[i], &set, (count + 7) / 8))
			return AWAITS_OUTSIDE;
		for (unsigned fd = 0; fd < count; fd++) {
			enum awaited awaited =
				FD_ISSET(fd, &set) ? of_descriptor(look, (int)fd, 0) : worst;

			worst = MAX(worst, awaited);
		}
	}
	return worst;
}

/* Another program can wake a futex only in memory that has a name. The end of a line of "maps" is
 * its file, and the kernel marks anonymous shared memory as deleted. */
static bool is_in_named_memory(const struct look *look, uint64_t address)
{
	char text[4096];
	int fd = open(proc_path(look->task->thread, "/maps", -1).text, O_RDONLY | O_CLOEXEC);
	bool named = true, found = false;
	size_t kept = 0;

	for (ssize_t got;
	     !found && fd >= 0 && (got = read(fd, text + kept, sizeof(text) - 1 - kept)) > 0;) {
		char *line = text, *end;

		for (text[kept + got] = '\0'; !found && (end = strchr(line, '\n'));
		     line = end + 1) {
			const char *rest = line;
			uint64_t start = proc_take_number(&rest, 16);

			*end = '\0';
			rest++;
			found = address < proc_take_number(&rest, 16) && address >= start;
			named = !found || (rest[4] == 's' && !strstr(rest, "/dev/zero (deleted)") &&
					   !strstr(rest, "/memfd:"));
		}
		kept = strlen(line);
		memmove(text, line, kept);
	}
	if (fd >= 0)
		close(fd);
	return named;
}

static enum awaited of_futex(const struct look *look, const uint64_t *arguments)
{
	return arguments[1] & FUTEX_PRIVATE_FLAG || !is_in_named_memory(look, arguments[0])
		       ? AWAITS_TASK
		       : AWAITS_OUTSIDE;
}

/* What else than time can end a call, and whether time can. */
static enum awaited of_call(const struct look *look, const struct system_call *call, bool *is_timed)
{
	const uint64_t *arguments = call->arguments;

	switch (call->number) {
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
		*is_timed = true;
		return AWAITS_TASK;
	case SYS_futex:
		*is_timed = arguments[3];
		return of_futex(look, arguments);
	case SYS_rt_sigtimedwait:
		*is_timed = arguments[2];
		return AWAITS_TASK;
#ifdef SYS_poll
	case SYS_poll:
		*is_timed = (int)arguments[2] >= 0;
		return of_poll(look, arguments[0], arguments[1]);
	case SYS_select:
#endif
	case SYS_pselect6:
		*is_timed = arguments[4];
		return of_select(look, arguments);
	case SYS_ppoll:
		*is_timed = arguments[2];
		return of_poll(look, arguments[0], arguments[1]);
#ifdef SYS_poll
	case SYS_epoll_wait:
#endif
	case SYS_epoll_pwait:
	case CALL_EPOLL_PWAIT2:
		*is_timed =
			call->number == CALL_EPOLL_PWAIT2 ? arguments[3] : (int)arguments[3] >= 0;
		return of_epoll(look, (int)arguments[0], 0);
	case SYS_write:
	case SYS_writev:
	case SYS_sendto:
	case SYS_sendmsg:
		*is_timed = look->page->has_socket_timeouts;
		return of_descriptor(look, (int)arguments[0], 0);
	case SYS_accept:
	case SYS_accept4:
	case SYS_read:
	case SYS_readv:
	case SYS_recvfrom:
	case SYS_recvmsg:
		return of_descriptor(look, (int)arguments[0], 0);
#ifdef SYS_poll
	case SYS_pause:
	case SYS_vfork:
#endif
	case SYS_clone:
	case CALL_CLONE3:
	case SYS_wait4:
	case SYS_waitid:
	case SYS_rt_sigsuspend:
	case SYS_exit:
	case SYS_exit_group:
		return AWAITS_TASK;
	case CALL_IO_URING_ENTER:
		look->page->uncovered |= UNCOVERED_IO_URING;
		return AWAITS_OUTSIDE;
	default:
		return task_state(look->task->thread) == 'Z' ? AWAITS_TASK : AWAITS_OUTSIDE;
	}
}

enum awaited awaited_find(struct clock_page *page, const struct clock_task *task,
			  const struct system_call *call)
{
	bool is_timed = false;
	enum awaited awaited = of_call(&(struct look){page, task}, call, &is_timed);

	if (awaited == AWAITS_TASK && is_timed)
		awaited = task->wait.alarm_ns ? AWAITS_DEADLINE : AWAITS_REAL_TIME;
	/* A sanitizer's own thread sleeps in real time, and holds nothing up. A program's does. */
	return awaited == AWAITS_REAL_TIME && !task->has_library ? AWAITS_OUTSIDE : awaited;
}

struct scan {
	struct look look;
	bool found;
};

/* Files are always ready, and so not what anybody polls for. */
static void check_source(int fd, void *argument)
{
	struct scan *scan = argument;
	struct proc_path path = proc_path(scan->look.task->thread, "/fd/", fd);
	char name[16] = "";
	struct stat link, file;

	if (scan->found || fd == STDOUT_FILENO || fd == STDERR_FILENO ||
	    lstat(path.text, &link) < 0 || !(link.st_mode & S_IRUSR) ||
	    stat(path.text, &file) < 0 || readlink(path.text, name, sizeof(name) - 1) < 0)
		return;
	if (*name != '/' || S_ISFIFO(file.st_mode) || strstr(name, "/dev/pts") ||
	    strstr(name, "/dev/tty"))
		scan->found = of_descriptor(&scan->look, fd, 0) == AWAITS_OUTSIDE;
}

bool awaited_may_poll_outside(struct clock_page *page)
{
	struct scan scan = {{.page = page}, page->calls_outside};

	for (unsigned i = 0; i < MIN(page->socket_count, CLOCK_SOCKET_LIMIT); i++)
		scan.found |= page->sockets[i].peer_port && !has_peer(page, &page->sockets[i]);
	FOR_EACH_TASK (page, task) {
		scan.look.task = task;
		if (page->has_polled && !scan.found && task->thread == task->process)
			proc_list(proc_path(task->thread, "/fd", -1).text, check_source, &scan);
	}
	return scan.found;
}
