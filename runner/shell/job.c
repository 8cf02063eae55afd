#include "shell/job.h"

#include "base/clock.h"
#include "base/file.h"
#include "clock/build_tools.h"
#include "exec/group.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "shell/background.h"
#include "shell/redirect.h"
#include "shell/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* As in lit, what a command writes after its reader has gone is read by the shell, so that SIGPIPE
 * cannot fail `program | head` now and then. This much of it, or `yes | head` would never end. */
#define UNREAD_LIMIT ((uint64_t)64 << 20)

enum {
	WATCH_CHILDREN,
	WATCH_INTERRUPT,
	WATCH_STREAMS, /* then each stage's output and errors, then the background's */
};

void job_init(struct job *job, struct shell *shell, size_t count)
{
	*job = (struct job){shell, xcalloc(count, sizeof(struct stage)), count, clock_now_ns()};
	for (size_t i = 0; i < count; i++)
		job->stages[i].next_fd = -1;
}

static int open_pipe(struct pipe_ends *ends)
{
	int fds[2];

	if (pipe2(fds, O_CLOEXEC) < 0)
		return -1;
	*ends = (struct pipe_ends){fds[0], fds[1]};
	return 0;
}

static int open_descriptors(struct shell_private *state, size_t stage_count)
{
	if (state->child_signal_fd < 0) {
		sigset_t child = tree_child_signal();

		state->child_signal_fd = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
		if (state->child_signal_fd < 0)
			return -1;
	}
	if (state->transparent)
		return 0;
	if (state->null_fd < 0)
		state->null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (state->null_fd < 0)
		return -1;
	for (struct pipe_ends ends; state->pipe_count <= stage_count;) {
		if (open_pipe(&ends) < 0)
			return -1;
		*APPEND(state->pipes, state->pipe_count) = ends;
	}
	return 0;
}

static bool is_shortage(int cause)
{
	return cause == EMFILE || cause == ENFILE || cause == EAGAIN || cause == ENOMEM;
}

/* Leaves the stage's pid 0 when it could not start, and then returns whose fault that was. */
static enum ending start_stage(struct job *job, size_t index, struct error *err)
{
	const struct shell_private *state = job->shell->private;
	struct stage *stage = &job->stages[index];
	struct spawn spawn = command_spawn(&stage->command, job->shell);
	struct pipe_ends link = {-1, -1};
	struct redirected opened = {0};
	enum ending ending = ENDING_ERROR;

	/* What a test builds with keeps the real clock, unless it is being measured. */
	spawn.clock = job->shell->clock;
	spawn.keeps_real_clock = !state->transparent && spawn.path && is_build_tool(spawn.path);
	if (!state->transparent) {
		spawn.group = group_get(index);
		spawn.own_session = job->shell->own_session;
		spawn.fds[0] = state->null_fd;
		spawn.fds[1] = state->pipes[0].write;
		spawn.fds[2] = state->pipes[1 + index].write;
	}
	if (index > 0)
		spawn.fds[0] = stage[-1].next_fd;
	if (index + 1 < job->count) {
		if (open_pipe(&link) < 0) {
			error_format_errno(err, "cannot create a pipe");
			return ENDING_ERROR;
		}
		stage->next_fd = link.read;
		spawn.fds[1] = link.write;
	}
	if (redirect_apply(stage->command.syntax, job->shell, spawn.fds, &opened, err) == 0) {
		pid_t child = spawn_start(&spawn, err);

		if (child > 0 || !is_shortage(errno))
			ending = ENDING_EXIT;
		stage->pid = MAX(child, 0);
	}
	redirect_close(&opened);
	fd_close(&link.write);
	return ending;
}

static struct stage *stage_of(const struct job *job, pid_t pid)
{
	for (size_t i = 0; i < job->count; i++)
		if (job->stages[i].pid == pid)
			return &job->stages[i];
	return NULL;
}

static bool is_running(const struct job *job)
{
	for (size_t i = 0; i < job->count; i++)
		if (job->stages[i].pid)
			return true;
	return false;
}

/* Takes one change of a child's state, and returns false when there is none. */
static bool reap_one(struct job *job)
{
	siginfo_t info = {0};
	int status;

	waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | WCONTINUED | WNOHANG | WNOWAIT);
	if (!info.si_pid)
		return false;
	if (info.si_code != CLD_STOPPED && info.si_code != CLD_CONTINUED)
		shell_before_reaping(job->shell, info.si_pid, job->began_ns);
	pid_t pid = waitpid(info.si_pid, &status, WNOHANG | WUNTRACED | WCONTINUED);
	struct stage *stage = pid > 0 ? stage_of(job, pid) : NULL;

	if (!stage)
		return pid > 0;
	stage->stopped = WIFSTOPPED(status);
	if (WIFEXITED(status) || WIFSIGNALED(status)) {
		stage->pid = 0;
		stage->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
	}
	return true;
}

/* The descriptor on which the shell reads a stage's output, or -1. */
static int output_fd(const struct job *job, size_t index)
{
	const struct shell_private *state = job->shell->private;

	if (index + 1 < job->count)
		return job->stages[index + 1].pid ? -1 : job->stages[index].next_fd;
	return state->transparent ? -1 : state->pipes[0].read;
}

static int errors_fd(const struct job *job, size_t index)
{
	const struct shell_private *state = job->shell->private;

	return state->transparent ? -1 : state->pipes[1 + index].read;
}

static void read_stage(struct stage *stage, const struct pollfd streams[2])
{
	if (streams[1].revents)
		capture_read(&stage->errors, streams[1].fd);
	if (!streams[0].revents)
		return;
	bool has_ended = capture_read(&stage->out, streams[0].fd) <= 0;

	stage->cut_off = stage->next_fd >= 0 && stage->out.total > UNREAD_LIMIT;
	if (has_ended || stage->cut_off)
		fd_close(&stage->next_fd);
}

static int wait_once(struct job *job, struct error *err)
{
	struct pollfd fds[WATCH_STREAMS + 2 * SHELL_PIPELINE_LIMIT];
	struct pollfd *streams = fds + WATCH_STREAMS;
	struct timespec left = timespec_of(job->shell->deadline_ns - clock_now_ns());
	struct signalfd_siginfo signalled;

	fds[WATCH_CHILDREN] = (struct pollfd){job->shell->private->child_signal_fd, POLLIN, 0};
	fds[WATCH_INTERRUPT] = (struct pollfd){interrupt_fd(), POLLIN, 0};
	for (size_t i = 0; i < job->count; i++) {
		streams[2 * i] = (struct pollfd){output_fd(job, i), POLLIN, 0};
		streams[2 * i + 1] = (struct pollfd){errors_fd(job, i), POLLIN, 0};
	}
	size_t others = background_watch(job->shell, 1 + job->count, streams + 2 * job->count);

	if (ppoll(fds, WATCH_STREAMS + 2 * job->count + others,
		  job->shell->deadline_ns == NO_DEADLINE ? NULL : &left, NULL) < 0)
		return errno == EINTR ? 0 : error_errno(err, "cannot wait for the command");
	for (size_t i = 0; i < job->count; i++)
		read_stage(&job->stages[i], &streams[2 * i]);
	background_drain(job->shell, 1 + job->count);
	if (fds[WATCH_CHILDREN].revents &&
	    read(fds[WATCH_CHILDREN].fd, &signalled, sizeof(signalled)) > 0)
		while (is_running(job) && reap_one(job))
			;
	return 0;
}

static enum ending wait_for_stages(struct job *job, struct error *err)
{
	while (is_running(job)) {
		enum ending ending = shell_must_stop(job->shell);

		if (ending != ENDING_EXIT)
			return ending;
		if (wait_once(job, err) < 0)
			return ENDING_ERROR;
	}
	return ENDING_EXIT;
}

enum ending job_run(struct job *job, struct stage **culprit, struct error *err)
{
	enum ending ending = ENDING_EXIT;

	*culprit = NULL;
	if (open_descriptors(job->shell->private, job->count) < 0) {
		error_format_errno(err, "cannot create a pipe");
		*culprit = job->stages;
		return ENDING_ERROR;
	}
	/* What an earlier line left running keeps its group to itself. */
	if (!job->shell->private->transparent && tree_has_children())
		group_forget_all();
	for (size_t i = 0; i < job->count && !*culprit; i++) {
		ending = start_stage(job, i, err);
		if (!job->stages[i].pid)
			*culprit = &job->stages[i];
	}
	if (!*culprit)
		ending = wait_for_stages(job, err);
	if (is_running(job))
		tree_kill_descendants(NULL);
	for (size_t i = 0; i < job->count; i++) {
		capture_drain(&job->stages[i].out, output_fd(job, i));
		capture_drain(&job->stages[i].errors, errors_fd(job, i));
	}
	return ending;
}

void job_clear(struct job *job)
{
	for (size_t i = 0; i < job->count; i++) {
		struct stage *stage = &job->stages[i];

		command_clear(&stage->command);
		fd_close(&stage->next_fd);
		capture_clear(&stage->out);
		capture_clear(&stage->errors);
	}
	free(job->stages);
	*job = (struct job){0};
}
