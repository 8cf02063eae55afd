#include "base/clock.h"
#include "base/file.h"
#include "exec/interrupt.h"
#include "measure/supervisor_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	EXCERPT_BYTES = 8192, /* at each end */
	TRIM_PERIOD_MS = 50,
};

static size_t size_of(int fd)
{
	return (size_t)MAX(lseek(fd, 0, SEEK_END), 0);
}

/* Gives back the memory of the middle of a stream that is past the limit. Returns whether it is. */
static bool trim_stream(int fd)
{
	size_t size = size_of(fd);

	if (size > OUTPUT_LIMIT)
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, EXCERPT_BYTES,
			  (off_t)size - 2 * EXCERPT_BYTES);
	return size > OUTPUT_LIMIT;
}

static enum ending await_reply(struct supervisor *supervisor, int64_t deadline_ns,
			       struct wire_reply *reply, struct error *err)
{
	struct pollfd fds[] = {{supervisor->socket, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};
	bool flooding = false;

	while (poll(fds, COUNT_OF(fds), flooding ? 5 : TRIM_PERIOD_MS) <= 0 || !fds[0].revents) {
		if (interrupt_requested())
			return ENDING_INTERRUPTED;
		if (clock_now_ns() >= deadline_ns)
			return ENDING_TIMEOUT;
		flooding = trim_stream(supervisor->streams[STREAM_OUTPUT]);
		flooding |= trim_stream(supervisor->streams[STREAM_ERROR]);
	}
	if (fd_read_exactly(supervisor->socket, reply, sizeof(*reply)) < 0) {
		error_format(err, "the process that times the command was killed");
		return interrupt_requested() ? ENDING_INTERRUPTED : ENDING_ERROR;
	}
	if (reply->failed)
		*err = reply->report.note;
	return reply->failed ? ENDING_ERROR : ENDING_EXIT;
}

/* Moves a new descriptor above those that the supervisor gets, so that none is overwritten. */
static int raised(int fd)
{
	int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, WIRE_ERROR + 1);

	fd_close(&fd);
	return moved;
}

static int spawn(struct supervisor *supervisor, struct error *err)
{
	char *argv[] = {"lull", SUPERVISOR_FLAG, NULL};
	posix_spawn_file_actions_t actions;
	int ends[2] = {-1, -1};

	for (size_t i = 0; i < COUNT_OF(supervisor->streams); i++) {
		supervisor->streams[i] = raised(memfd_create("lull-output", MFD_CLOEXEC));
		if (fcntl(supervisor->streams[i], F_SETFL, O_APPEND) < 0)
			return error_set(err, "cannot open a file for the command's output; raise "
					      "`ulimit -n`");
	}
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start the process that times the command");
	supervisor->socket = ends[0];
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], WIRE_SOCKET);
	posix_spawn_file_actions_adddup2(&actions, supervisor->streams[STREAM_OUTPUT], WIRE_OUTPUT);
	posix_spawn_file_actions_adddup2(&actions, supervisor->streams[STREAM_ERROR], WIRE_ERROR);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	int cause = posix_spawn(&supervisor->pid, "/proc/self/exe", &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!cause)
		return 0;
	supervisor->pid = 0;
	return error_set(err, "cannot start the process that times the command: %s",
			 strerror(cause));
}

static void add_string(struct buf *strings, const char *text)
{
	buf_add(strings, text ? text : "", text ? strlen(text) + 1 : 1);
}

enum ending supervisor_start(struct supervisor *supervisor, const struct shell *shell,
			     const char *command, const char *baseline, struct error *err)
{
	struct wire_setup setup = {
		.pipefail = shell->pipefail, .external = shell->external, .limits = shell->limits};
	struct buf strings = {0};
	struct wire_reply reply;

	if (spawn(supervisor, err) < 0)
		return ENDING_ERROR;
	add_string(&strings, shell->cwd);
	add_string(&strings, command);
	add_string(&strings, baseline);
	add_string(&strings, shell->tmp_base);
	for (size_t i = 0; i < shell->env.count; i++)
		add_string(&strings, shell->env.items[i]);
	setup.length = strings.length;
	/* A failure to send shows as a missing reply. */
	fd_write_all(supervisor->socket, &setup, sizeof(setup));
	fd_write_all(supervisor->socket, strings.data, strings.length);
	buf_clear(&strings);
	return await_reply(supervisor, shell->deadline_ns, &reply, err);
}

static enum ending ask(struct supervisor *supervisor, const struct wire_request *request,
		       int64_t deadline_ns, struct wire_reply *reply, struct error *err)
{
	if (clock_now_ns() >= deadline_ns)
		return ENDING_TIMEOUT;
	if (interrupt_requested())
		return ENDING_INTERRUPTED;
	for (size_t i = 0; i < COUNT_OF(supervisor->streams); i++) {
		if (ftruncate(supervisor->streams[i], 0) < 0) {
			error_format_errno(err, "cannot clear the command's output");
			return ENDING_ERROR;
		}
	}
	fd_write_all(supervisor->socket, request, sizeof(*request));
	return await_reply(supervisor, deadline_ns, reply, err);
}

enum ending supervisor_launch(struct supervisor *supervisor, const struct launch_order *order,
			      int64_t deadline_ns, struct launch_report *report, struct error *err)
{
	struct wire_request request = {.order = *order};
	struct wire_reply reply = {0};
	enum ending ending = ask(supervisor, &request, deadline_ns, &reply, err);

	*report = reply.report;
	if (ending != ENDING_EXIT || report->started || !report->note.text[0])
		return ending;
	*err = report->note;
	return ENDING_ERROR;
}

enum ending supervisor_probe(struct supervisor *supervisor, const struct launch_order *order,
			     int64_t deadline_ns, enum clock_use *use, struct error *err)
{
	struct wire_request request = {.probe = true, .order = *order};
	struct wire_reply reply = {0};
	enum ending ending = ask(supervisor, &request, deadline_ns, &reply, err);

	*use = reply.clock_use;
	return ending;
}

static void add_range(int fd, size_t from, size_t length, struct buf *out)
{
	buf_reserve(out, length);
	ssize_t got = pread(fd, out->data + out->length, length, (off_t)from);

	out->length += (size_t)MAX(got, 0);
	out->data[out->length] = '\0';
}

int supervisor_output(const struct supervisor *supervisor, struct buf *out, struct error *err)
{
	int fd = supervisor->streams[STREAM_OUTPUT];

	if (trim_stream(fd))
		return error_set(err,
				 "the command printed more than %zu MiB, the most that samples are "
				 "read from; print less",
				 OUTPUT_LIMIT >> 20);
	add_range(fd, 0, size_of(fd), out);
	return 0;
}

void supervisor_excerpt(const struct supervisor *supervisor, enum stream stream, struct buf *out)
{
	int fd = supervisor->streams[stream];
	size_t size = size_of(fd), first = out->length;

	if (size <= 2 * EXCERPT_BYTES) {
		add_range(fd, 0, size, out);
	} else {
		add_range(fd, 0, EXCERPT_BYTES, out);
		buf_printf(out, "\n[%zu bytes left out]\n", size - 2 * EXCERPT_BYTES);
		add_range(fd, size - EXCERPT_BYTES, EXCERPT_BYTES, out);
	}
	for (size_t i = first; i < out->length; i++)
		if (!out->data[i])
			out->data[i] = '?';
}

/* What it was running becomes the worker's, which ends it with the test. */
void supervisor_stop(struct supervisor *supervisor)
{
	if (supervisor->pid > 0) {
		kill(supervisor->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(supervisor->pid, NULL, 0));
	}
	supervisor->pid = 0;
	fd_close(&supervisor->socket);
	fd_close(&supervisor->streams[STREAM_OUTPUT]);
	fd_close(&supervisor->streams[STREAM_ERROR]);
}
