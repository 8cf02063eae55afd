#include "format/relay.h"

#include "base/file.h"
#include "format/child.h"
#include "format/feed.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct relay *relay_new(const struct strlist *argv, const struct plan *plan, struct error *err)
{
	struct relay *relay = mmap(NULL, sizeof(*relay), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct stat out = {0}, errors = {0};
	bool failed = relay == MAP_FAILED;

	fstat(STDOUT_FILENO, &out);
	fstat(STDERR_FILENO, &errors);
	for (size_t i = 0; !failed && i < 4; i++)
		failed = (relay->attempts[i / 2].streams[i % 2] =
				  memfd_create("output", MFD_CLOEXEC)) < 0;
	if (failed) {
		error_format_errno(err, "cannot make room for the command's output");
		return NULL;
	}
	relay->argv = argv;
	relay->plan = plan;
	relay->one_stream = out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
	return relay;
}

int relay_pass_on(const struct relayed_attempt *attempt, struct error *err)
{
	char bytes[64 << 10];
	ssize_t got;

	for (int i = 0; i < 2; i++)
		for (off_t at = 0; (got = pread(attempt->streams[i], bytes, sizeof(bytes), at)) > 0;
		     at += got)
			if (fd_write_all(STDOUT_FILENO + i, bytes, (size_t)got) < 0)
				return error_errno(err, "cannot write the command's output");
	return 0;
}

void relay_free(struct relay *relay)
{
	for (size_t i = 0; i < 4; i++)
		close(relay->attempts[i / 2].streams[i % 2]);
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

struct recording {
	const struct relayed_attempt *attempt;
	size_t bytes;
};

static void record(struct child *child, int stream, const char *bytes, size_t length)
{
	struct recording *recording = child->listener;

	recording->bytes += length;
	if (recording->bytes > RELAY_LIMIT ||
	    fd_write_all(recording->attempt->streams[stream], bytes, length) < 0)
		child->overflowed = true;
}

static void record_output(struct child *child, const char *bytes, size_t length)
{
	record(child, 0, bytes, length);
}

static void record_errors(struct child *child, const char *bytes, size_t length)
{
	record(child, 1, bytes, length);
}

static struct relayed_attempt *next_attempt(struct relay *relay)
{
	struct relayed_attempt *attempt = &relay->attempts[relay->last_failed == relay->attempts];

	for (int i = 0; i < 2; i++)
		if (ftruncate(attempt->streams[i], 0) == 0)
			lseek(attempt->streams[i], 0, SEEK_SET);
	attempt->outcome = (struct outcome){.ending = ENDING_ERROR};
	return relay->last = attempt;
}

static void run(struct context *context, void *unused __attribute__((unused)))
{
	static struct feed feed;
	struct relay *relay = (struct relay *)context->test->detail;
	struct child child = child_in_shell(&context->shell, relay->argv);

	if (!relay->last)
		feed_init(&feed);
	struct relayed_attempt *attempt = next_attempt(relay);

	child.feed = &feed;
	child.feed_limit = RELAY_LIMIT;
	child.listen = record_output;
	child.listen_to_errors = relay->one_stream ? NULL : record_errors;
	child.listener = &(struct recording){attempt, 0};
	child_run(&child, &attempt->outcome);
	if (child.overflowed) {
		attempt->outcome.ending = ENDING_ERROR;
		error_format(&attempt->outcome.note,
			     "the command's input or output passes %d MiB, which is all that lull "
			     "holds back",
			     RELAY_LIMIT >> 20);
	}
	if (child_succeeded(&attempt->outcome)) {
		context->keeps_leftovers = context->mode.clock != ATTEMPT_GENEROUS;
		return;
	}
	relay->last_failed = attempt;
	child_conclude(context, &attempt->outcome);
}

const struct format relay_format = {.prepare = prepare, .run = run};
