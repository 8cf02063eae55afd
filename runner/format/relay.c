#include "format/relay.h"

#include "base/clock.h"
#include "base/file.h"
#include "exec/interrupt.h"
#include "format/child.h"
#include "format/feed.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a failed command has left running gets this long to finish its output. */
#define LATE_OUTPUT_NS NS_PER_S

struct relay *relay_new(const struct strlist *argv, const struct plan *plan, struct error *err)
{
	struct relay *relay = mmap(NULL, sizeof(*relay), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct stat out = {0}, errors = {0};

	if (relay == MAP_FAILED) {
		error_format_errno(err, "cannot share memory with the command's worker");
		return NULL;
	}
	fstat(STDOUT_FILENO, &out);
	fstat(STDERR_FILENO, &errors);
	*relay = (struct relay){argv, plan,
				.one_stream =
					out.st_dev == errors.st_dev && out.st_ino == errors.st_ino,
				.first.ending = ENDING_ERROR};
	return relay;
}

void relay_free(struct relay *relay)
{
	munmap(relay, sizeof(*relay));
}

static int prepare(const struct context *context, struct setup *setup,
		   struct error *err __attribute__((unused)))
{
	const struct relay *relay = context->test->detail;

	setup->folder = xstrdup(".");
	setup->plan.cpus = relay->plan->cpus;
	setup->plan.timing_sensitive = relay->plan->timing_sensitive;
	return 0;
}

struct streams {
	bool are_shown;
	struct capture ends[2];
	struct error trouble;
};

static bool pass_on(struct streams *streams, int stream, const char *bytes, size_t length)
{
	capture_add(&streams->ends[stream], bytes, length);
	return !streams->are_shown || fd_write_all(STDOUT_FILENO + stream, bytes, length) == 0 ||
	       !error_errno(&streams->trouble, "cannot write the command's output");
}

static void on_output(struct child *child, const char *bytes, size_t length)
{
	child->overflowed |= !pass_on(child->listener, 0, bytes, length);
}

static void on_errors(struct child *child, const char *bytes, size_t length)
{
	child->overflowed |= !pass_on(child->listener, 1, bytes, length);
}

/* Returns whether a pipe is still open. */
static bool read_late_output(struct streams *streams, int pipes[2], int64_t deadline_ns)
{
	char bytes[64 << 10];

	while ((pipes[0] >= 0 || pipes[1] >= 0) && !interrupt_requested()) {
		struct pollfd fds[] = {{pipes[0], POLLIN, 0}, {pipes[1], POLLIN, 0}};
		struct timespec left = timespec_of(deadline_ns - clock_now_ns());

		ppoll(fds, 2, deadline_ns == NO_DEADLINE ? NULL : &left, NULL);
		for (int i = 0; i < 2; i++) {
			ssize_t got = fds[i].revents ? read(pipes[i], bytes, sizeof(bytes)) : 0;

			if (fds[i].revents &&
			    (got <= 0 || !pass_on(streams, i, bytes, (size_t)got)))
				fd_close(&pipes[i]);
		}
		if (clock_now_ns() >= deadline_ns)
			break;
	}
	return pipes[0] >= 0 || pipes[1] >= 0;
}

/* The command's daemons keep running, so this forks a process that copies their output. It keeps
 * stdout or stderr open only if a daemon still holds the matching pipe. */
static void leave_copier(struct streams *streams, int pipes[2])
{
	if (fork())
		return;
	interrupt_uninstall();
	setsid();
	int kept[2], first_free = STDERR_FILENO + 3;

	for (int i = 0; i < 2; i++)
		kept[i] = pipes[i] < 0 ? -1 : fcntl(pipes[i], F_DUPFD, first_free);
	for (int i = 0; i < 2; i++) {
		kept[i] = kept[i] < 0 ? -1 : dup2(kept[i], STDERR_FILENO + 1 + i);
		if (kept[i] < 0) {
			close(STDOUT_FILENO + i);
			close(STDERR_FILENO + 1 + i);
		}
	}
	close(STDIN_FILENO);
	fd_close_from(first_free);
	read_late_output(streams, kept, NO_DEADLINE);
	_exit(0);
}

static bool skips_itself(const struct relay *relay, const struct outcome *outcome)
{
	return outcome->ending == ENDING_EXIT && outcome->status &&
	       (outcome->status == STATUS_SKIPPED || outcome->status == relay->skip_code);
}

static void run_command(struct context *context, struct streams *streams, struct outcome *outcome)
{
	static struct feed feed;
	const struct relay *relay = context->test->detail;
	struct child child = child_in_shell(&context->shell, relay->argv);
	int pipes[2] = {-1, -1};

	if (context->trial.mode.arm == ARM_FIRST)
		feed_init(&feed);
	child.may_be_script = true;
	child.feed = &feed;
	child.listen = on_output;
	child.listen_to_errors = relay->one_stream ? NULL : on_errors;
	child.listener = streams;
	child.pipes = pipes;
	child_run(&child, outcome);
	if (child.overflowed) {
		outcome->ending = ENDING_ERROR;
		outcome->note = streams->trouble;
		if (!*outcome->note.text)
			error_format(&outcome->note,
				     "the command's input passes %d MiB, which is all that lull "
				     "remembers",
				     FEED_LIMIT >> 20);
	}
	bool is_good = child_succeeded(outcome) || skips_itself(relay, outcome);

	context->keeps_leftovers = is_good && streams->are_shown;
	if (read_late_output(streams, pipes, is_good ? 0 : clock_now_ns() + LATE_OUTPUT_NS) &&
	    context->keeps_leftovers)
		leave_copier(streams, pipes);
	fd_close(&pipes[0]);
	fd_close(&pipes[1]);
}

static void run(struct context *context, void *unused __attribute__((unused)))
{
	struct relay *relay = (struct relay *)context->test->detail;
	bool is_first = context->trial.mode.arm == ARM_FIRST;
	struct streams streams = {.are_shown = is_first || context->trial.mode.is_last};
	struct outcome outcome;

	if (context->trial.mode.is_last)
		dprintf(STDERR_FILENO,
			"lull: that run failed; the output of the last run, with the "
			"delay taken out, follows\n");
	run_command(context, &streams, &outcome);
	for (int i = 0; i < 2; i++) {
		capture_show(&streams.ends[i], context->shell.log);
		capture_clear(&streams.ends[i]);
	}
	if (is_first)
		relay->first = outcome;
	if (is_first && skips_itself(relay, &outcome))
		context_conclude(context, CODE_UNSUPPORTED, 0, "%s", outcome.note.text);
	else if (!child_succeeded(&outcome))
		child_conclude(context, &outcome);
}

const struct format relay_format = {.prepare = prepare, .run = run};
