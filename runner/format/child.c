#include "format/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "exec/capture.h"
#include "exec/group.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "shell/command.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define ASK_TIMEOUT_NS (300 * NS_PER_S)

/* The descriptors of one start. */
struct wiring {
	int output[2], errors[2], input, signals;
};

static int open_descriptors(struct wiring *wiring, const struct child *child,
			    const sigset_t *signals, struct error *err)
{
	wiring->input =
		child->feed ? feed_open(child->feed) : open("/dev/null", O_RDONLY | O_CLOEXEC);
	wiring->signals = signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (wiring->input < 0 || wiring->signals < 0 || pipe2(wiring->output, O_CLOEXEC) < 0 ||
	    (child->listen_to_errors && pipe2(wiring->errors, O_CLOEXEC) < 0))
		return error_errno(err, "cannot create a pipe");
	return 0;
}

static pid_t start_file(const struct child *child, const struct wiring *wiring, const char *path,
			char **argv, struct error *err)
{
	struct spawn spawn = {.path = path,
			      .argv = argv,
			      .envp = child->env->count ? child->env->items : (char *[]){NULL},
			      .cwd = child->folder,
			      .fds = {wiring->input, wiring->output[1],
				      child->shows_errors       ? STDERR_FILENO
				      : child->listen_to_errors ? wiring->errors[1]
								: wiring->output[1]},
			      .clock = child->shell ? child->shell->clock : NULL,
			      .group = child->group,
			      .own_session = child->own_session};

	return spawn_start(&spawn, err);
}

static pid_t start(const struct child *child, const struct wiring *wiring, struct error *err)
{
	struct strlist argv = {0}, script = {0};
	pid_t pid = -1;

	if (child->wrapper)
		strlist_add_all(&argv, child->wrapper);
	strlist_add_all(&argv, child->argv);
	char *path = command_find(argv.items[0], env_get(child->env, "PATH"), child->folder);

	if (path)
		pid = start_file(child, wiring, path, argv.items, err);
	else
		error_format(err, "cannot start '%s': it does not exist, or is not executable",
			     argv.items[0]);
	if (path && pid < 0 && errno == ENOEXEC && child->may_be_script) {
		strlist_add(&script, _PATH_BSHELL);
		for (size_t i = 0; i < argv.count; i++)
			strlist_add(&script, i ? argv.items[i] : path);
		pid = start_file(child, wiring, _PATH_BSHELL, script.items, err);
	}
	free(path);
	strlist_clear(&script);
	strlist_clear(&argv);
	return pid;
}

static ssize_t read_output(struct child *child, const struct wiring *wiring, int fd)
{
	char bytes[64 << 10];
	ssize_t got = read(fd, bytes, sizeof(bytes));

	if (got <= 0)
		return got;
	if (fd == wiring->errors[0] && child->listen_to_errors) {
		child->listen_to_errors(child, bytes, (size_t)got);
		return got;
	}
	if (child->ends)
		capture_add(child->ends, bytes, (size_t)got);
	if (child->whole && child->whole->length <= CHILD_OUTPUT_LIMIT)
		buf_add(child->whole, bytes, (size_t)got);
	if (child->listen)
		child->listen(child, bytes, (size_t)got);
	return got;
}

/* What the pipe holds now: a process that outlives the program may write for ever. */
static void read_rest(struct child *child, const struct wiring *wiring, int fd)
{
	int waiting = 0;

	ioctl(fd, FIONREAD, &waiting);
	for (ssize_t got; waiting > 0 && (got = read_output(child, wiring, fd)) > 0;)
		waiting -= (int)got;
}

/* It stays unreaped, so that its number and its group's are not reused meanwhile. */
static bool has_exited(pid_t pid)
{
	siginfo_t info = {0};

	return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

/* A shell's clock may put the deadline off. */
static bool is_overdue(struct child *child)
{
	if (clock_now_ns() < child->deadline_ns)
		return false;
	if (!child->shell || child->deadline_ns != child->shell->deadline_ns ||
	    shell_must_stop(child->shell) == ENDING_TIMEOUT)
		return true;
	child->deadline_ns = child->shell->deadline_ns;
	return false;
}

/* ENDING_EXIT when the program has ended in any way, and its output too if that is awaited. */
static enum ending await(struct child *child, pid_t pid, const struct wiring *wiring)
{
	struct pollfd fds[] = {{wiring->output[0], POLLIN, 0},
			       {wiring->errors[0], POLLIN, 0},
			       {wiring->signals, POLLIN, 0},
			       {interrupt_fd(), POLLIN, 0},
			       {-1, 0, 0}};
	struct signalfd_siginfo signalled;
	bool exited = false;

	while (!interrupt_requested()) {
		struct timespec left = timespec_of(child->deadline_ns - clock_now_ns());

		if (child->feed)
			fds[4] = feed_need(child->feed);
		if (ppoll(fds, COUNT_OF(fds), child->deadline_ns == NO_DEADLINE ? NULL : &left,
			  NULL) < 0)
			continue;
		for (size_t i = 0; i < 2; i++)
			if (fds[i].revents && read_output(child, wiring, fds[i].fd) == 0)
				fds[i].fd = -1;
		if (child->feed && fds[4].revents) {
			feed_step(child->feed);
			child->overflowed |= child->feed->seen.length > FEED_LIMIT;
		}
		if (fds[2].revents && read(fds[2].fd, &signalled, sizeof(signalled)) > 0)
			exited = has_exited(pid);
		if (exited && (!child->awaits_output || (fds[0].fd < 0 && fds[1].fd < 0)))
			return ENDING_EXIT;
		if (is_overdue(child) || child->overflowed)
			return ENDING_TIMEOUT;
	}
	return ENDING_INTERRUPTED;
}

static void reap(pid_t pid, const char *name, struct outcome *out)
{
	int status = 0;

	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	if (WIFSIGNALED(status)) {
		out->ending = ENDING_SIGNAL;
		out->status = WTERMSIG(status);
		error_format(&out->note, "'%s' was killed by signal %d (%s)", name, out->status,
			     strsignal(out->status));
	} else {
		out->status = WEXITSTATUS(status);
		error_format(&out->note, "'%s' exited with status %d", name, out->status);
	}
}

static void cut_short(struct child *child, pid_t pid, const struct wiring *wiring,
		      struct outcome *out)
{
	bool exited = has_exited(pid);

	error_format(&out->note, "'%s' %s when %s", path_name(child->argv->items[0]),
		     exited ? "had ended, but a process that it started still held its output"
			    : "was still running",
		     out->ending == ENDING_TIMEOUT ? "the time ran out"
						   : "the run was interrupted");
	out->status = -SIGKILL;
	if (!exited && out->ending == ENDING_TIMEOUT && child->timeout_signal) {
		kill(pid, child->timeout_signal);
		child->deadline_ns = clock_now_ns() + child->grace_ns;
		await(child, pid, wiring);
	}
	group_kill(pid);
	if (kill(pid, SIGKILL) == 0)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}

/* Unless it awaits the end of the output, lull keeps the pipes' write ends open. The program's exit
 * then wakes lull once, and not again for each pipe. */
static void follow(struct child *child, pid_t pid, struct wiring *wiring, struct outcome *out)
{
	if (child->awaits_output) {
		fd_close(&wiring->output[1]);
		fd_close(&wiring->errors[1]);
	}
	int64_t began_ns = clock_now_ns();

	out->ending = await(child, pid, wiring);
	if (child->shell)
		shell_before_reaping(child->shell, pid, began_ns);
	if (out->ending == ENDING_EXIT)
		reap(pid, path_name(child->argv->items[0]), out);
	else
		cut_short(child, pid, wiring, out);
	read_rest(child, wiring, wiring->output[0]);
	if (child->listen_to_errors)
		read_rest(child, wiring, wiring->errors[0]);
}

void child_run(struct child *child, struct outcome *out)
{
	struct wiring wiring = {{-1, -1}, {-1, -1}, -1, -1};
	sigset_t signals = tree_child_signal(), before;

	*out = (struct outcome){.ending = ENDING_ERROR, .status = STATUS_NOT_RUN};
	sigprocmask(SIG_BLOCK, &signals, &before);
	pid_t pid = open_descriptors(&wiring, child, &signals, &out->note) < 0
			    ? -1
			    : start(child, &wiring, &out->note);

	if (pid > 0)
		follow(child, pid, &wiring, out);
	if (child->pipes) {
		child->pipes[0] = wiring.output[0];
		child->pipes[1] = wiring.errors[0];
		wiring.output[0] = wiring.errors[0] = -1;
	}
	fd_close(&wiring.output[0]);
	fd_close(&wiring.output[1]);
	fd_close(&wiring.errors[0]);
	fd_close(&wiring.errors[1]);
	if (child->feed)
		feed_close(child->feed);
	fd_close(&wiring.input);
	fd_close(&wiring.signals);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

int child_ask(const struct strlist *argv, const struct strlist *env, const char *folder,
	      struct buf *answer, struct error *err)
{
	struct child child = {.argv = argv,
			      .env = env,
			      .folder = folder,
			      .deadline_ns = clock_now_ns() + ASK_TIMEOUT_NS,
			      .shows_errors = true,
			      .whole = answer};
	struct outcome outcome;

	child_run(&child, &outcome);
	if (answer->length > CHILD_OUTPUT_LIMIT)
		return error_set(err, "'%s' printed more than %d MiB", argv->items[0],
				 CHILD_OUTPUT_LIMIT >> 20);
	return child_succeeded(&outcome) ? 0 : error_set(err, "%s", outcome.note.text);
}

void child_describe(struct buf *log, const struct strlist *argv)
{
	buf_add_text(log, "Script:\n--\n");
	for (size_t i = 0; i < argv->count; i++) {
		text_add_quoted(log, argv->items[i]);
		buf_add_char(log, i + 1 < argv->count ? ' ' : '\n');
	}
	buf_add_text(log, "--\n");
}

struct child child_in_shell(struct shell *shell, const struct strlist *argv)
{
	return (struct child){.wrapper = shell->wrapper,
			      .argv = argv,
			      .env = &shell->env,
			      .folder = shell->cwd,
			      .deadline_ns = shell->deadline_ns,
			      .group = group_get(0),
			      .own_session = shell->own_session,
			      .shell = shell};
}

void child_run_logged(struct child *child, struct outcome *out)
{
	struct buf *log = child->shell->log;
	struct capture ends = {0};

	child->ends = &ends;
	child_describe(log, child->argv);
	child_run(child, out);
	child->ends = NULL;
	capture_show(&ends, log);
	capture_clear(&ends);
	if (log->data[log->length - 1] != '\n')
		buf_add_char(log, '\n');
}

void child_attempt(struct context *context, const struct strlist *argv, struct outcome *out)
{
	struct child child = child_in_shell(&context->shell, argv);

	child_run_logged(&child, out);
}

void child_conclude(struct context *context, const struct outcome *outcome)
{
	context->failure.status =
		outcome->ending == ENDING_SIGNAL ? -outcome->status : outcome->status;
	context_conclude_outcome(context, outcome);
}
