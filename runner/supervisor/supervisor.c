#include "supervisor/supervisor.h"
#include "base/clock.h"
#include "base/file.h"
#include "exec/interrupt.h"
#include "shell/background.h"
#include "shell/log.h"
#include "supervisor/supervisor_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between two reads: while the pipes may fill, and while they are not expected to. */
#define NAP_NS (100 * NS_PER_US)
#define POLL_NS (50 * NS_PER_MS)

enum {
	LOUD_BACKGROUND_BYTES = 16 << 10, /* a quarter of a pipe */
};

enum {
	WATCH_REPLY,
	WATCH_INTERRUPT,
	WATCH_STREAMS,
	WATCH_BACKGROUND = WATCH_STREAMS + 2,
};

/* Output that fits in the pipes is left there until the launch ends, so that no write wakes this
 * process on the command's CPU. The earlier launches tell whether it will fit. */
static bool may_fill_pipes(const struct supervisor *supervisor)
{
	return !supervisor->has_launched ||
	       output_pipe_is_loud(&supervisor->streams[STREAM_OUTPUT]) ||
	       output_pipe_is_loud(&supervisor->streams[STREAM_ERROR]) ||
	       supervisor->most_in_background > LOUD_BACKGROUND_BYTES;
}

static enum ending read_until_reply(struct supervisor *supervisor, int64_t deadline_ns)
{
	struct pollfd fds[WATCH_BACKGROUND + BACKGROUND_PIPE_LIMIT] = {
		{supervisor->socket, POLLIN, 0},
		{interrupt_fd(), POLLIN, 0},
		{supervisor->streams[STREAM_OUTPUT].fd, POLLIN, 0},
		{supervisor->streams[STREAM_ERROR].fd, POLLIN, 0},
	};
	size_t all =
		WATCH_BACKGROUND + background_watch(&supervisor->shell, 0, fds + WATCH_BACKGROUND);
	size_t in_background = 0;

	for (bool has_read = false;;) {
		/* While they keep coming, writes are left to gather. */
		bool attentive = may_fill_pipes(supervisor), naps = attentive && has_read;
		struct timespec span = timespec_of(naps ? NAP_NS : POLL_NS);
		int ready = ppoll(fds, attentive && !naps ? all : WATCH_STREAMS, &span, NULL);
		size_t background = background_drain(&supervisor->shell, 0);

		in_background += background;
		supervisor->most_in_background = MAX(supervisor->most_in_background, in_background);
		has_read = background > 0;
		for (size_t i = 0; i < COUNT_OF(supervisor->streams); i++)
			has_read |= output_pipe_drain(&supervisor->streams[i]);
		if (ready > 0 && fds[WATCH_REPLY].revents)
			return ENDING_EXIT;
		if (interrupt_requested())
			return ENDING_INTERRUPTED;
		if (clock_now_ns() >= deadline_ns)
			return ENDING_TIMEOUT;
	}
}

static enum ending await_reply(struct supervisor *supervisor, int64_t deadline_ns,
			       struct launch_report *report, struct error *err)
{
	enum ending ending = read_until_reply(supervisor, deadline_ns);

	if (ending != ENDING_EXIT)
		return ending;
	if (fd_read_exactly(supervisor->socket, report, sizeof(*report)) < 0) {
		error_format(err, "the process that times the command was killed");
		return interrupt_requested() ? ENDING_INTERRUPTED : ENDING_ERROR;
	}
	if (report->started || !report->note.text[0])
		return ENDING_EXIT;
	*err = report->note;
	return ENDING_ERROR;
}

/* Moves a new descriptor above those that the supervisor gets, so that none is overwritten. */
static int raised(int fd)
{
	int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, WIRE_ERROR + 1);

	fd_close(&fd);
	return moved;
}

/* `given` become the supervisor's descriptors from WIRE_SOCKET on. */
static int spawn_with(struct supervisor *supervisor, const int given[3], struct error *err)
{
	char *argv[] = {"lull", SUPERVISOR_FLAG, NULL};
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		posix_spawn_file_actions_adddup2(&actions, given[i], WIRE_SOCKET + i);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	int cause = posix_spawn(&supervisor->pid, "/proc/self/exe", &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (!cause)
		return 0;
	supervisor->pid = 0;
	return error_set(err, "cannot start the process that times the command: %s",
			 strerror(cause));
}

static int spawn(struct supervisor *supervisor, struct error *err)
{
	int ends[2] = {-1, -1}, rc;

	socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
	supervisor->socket = ends[0];
	int given[] = {ends[1],
		       raised(output_pipe_open(&supervisor->streams[STREAM_OUTPUT], OUTPUT_LIMIT)),
		       raised(output_pipe_open(&supervisor->streams[STREAM_ERROR], 0))};

	if (given[0] < 0 || given[1] < 0 || given[2] < 0)
		rc = error_errno(err, "cannot open pipes for the command (see ulimit -n)");
	else
		rc = spawn_with(supervisor, given, err);
	for (size_t i = 0; i < COUNT_OF(given); i++)
		fd_close(&given[i]);
	return rc;
}

static void add_string(struct buf *strings, const char *text)
{
	buf_add(strings, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* `own` is the command's shell. What it asks to have measured holds for both sides. */
static void send_side(const struct supervisor *supervisor, const struct shell *shell,
		      const char *command, const struct shell *own)
{
	static const char *const requests[] = {"LULL_EVENTS", "LULL_USAGE", "BENCHMARK_FILTER"};
	struct wire_setup setup = {.pipefail = shell->pipefail,
				   .external = shell->external,
				   .sheds_footprint = own->sheds_footprint,
				   .limits = shell->limits};
	struct strlist env = {0};
	struct buf strings = {0};

	strlist_add_all(&env, &shell->env);
	for (size_t i = 0; i < COUNT_OF(requests); i++)
		if (env_get(&own->env, requests[i]))
			env_set(&env, requests[i], env_get(&own->env, requests[i]));
	add_string(&strings, shell->cwd);
	add_string(&strings, command);
	add_string(&strings, shell->tmp_base);
	for (size_t i = 0; i < env.count; i++)
		add_string(&strings, env.items[i]);
	setup.length = strings.length;
	/* A failure to send shows as a missing reply. */
	fd_write_all(supervisor->socket, &setup, sizeof(setup));
	fd_write_all(supervisor->socket, strings.data, strings.length);
	buf_clear(&strings);
	strlist_clear(&env);
}

enum ending supervisor_start(struct supervisor *supervisor, const struct shell *shell,
			     const char *command, const struct shell *baseline_shell,
			     const char *baseline, struct error *err)
{
	struct launch_report reply;

	*supervisor = (struct supervisor){.shell = {.log = shell->log, .private = shell->private}};
	if (spawn(supervisor, err) < 0)
		return ENDING_ERROR;
	send_side(supervisor, shell, command, shell);
	send_side(supervisor, baseline_shell, baseline, shell);
	return await_reply(supervisor, shell->deadline_ns, &reply, err);
}

enum ending supervisor_launch(struct supervisor *supervisor, const struct launch_order *order,
			      int64_t deadline_ns, struct launch_report *report, struct error *err)
{
	*report = (struct launch_report){0};
	if (clock_now_ns() >= deadline_ns)
		return ENDING_TIMEOUT;
	if (interrupt_requested())
		return ENDING_INTERRUPTED;
	for (size_t i = 0; i < COUNT_OF(supervisor->streams); i++)
		output_pipe_restart(&supervisor->streams[i]);
	fd_write_all(supervisor->socket, order, sizeof(*order));
	enum ending ending = await_reply(supervisor, deadline_ns, report, err);

	supervisor->has_launched = true;
	return ending;
}

void supervisor_excerpt(const struct supervisor *supervisor, enum stream stream, struct buf *out)
{
	log_box(out, stream == STREAM_OUTPUT ? "command stdout" : "command stderr",
		&supervisor->streams[stream].ends, "");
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
	for (size_t i = 0; i < COUNT_OF(supervisor->streams); i++)
		output_pipe_close(&supervisor->streams[i]);
	background_log(&supervisor->shell);
}
