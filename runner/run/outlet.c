#include "run/outlet.h"

#include "base/brief_io.h"
#include "base/clock.h"
#include "exec/interrupt.h"
#include "run/notice.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
	STALL_MS = 200
};

/* A reader that trickles must not put off the reports for long either. */
#define DRAIN_NS NS_PER_S

bool outlet_flush(struct outlet *outlet)
{
	struct buf *text = &outlet->text;

	if (outlet->discards)
		outlet->written = text->length;
	if (!outlet->failure && outlet->written < text->length) {
		ssize_t put = fd_write_briefly(STDOUT_FILENO, text->data + outlet->written,
					       text->length - outlet->written);

		if (put >= 0)
			outlet->written += (size_t)put;
		else if (errno != EAGAIN)
			outlet->failure = errno;
	}
	if (!outlet->failure && outlet->written < text->length)
		return true;
	buf_truncate(text, 0);
	outlet->written = 0;
	return false;
}

static bool await_room(void)
{
	return poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, STALL_MS) != 0;
}

void outlet_drain(struct outlet *outlet)
{
	int64_t until_ns = clock_now_ns() + DRAIN_NS;

	while (outlet_flush(outlet) && clock_now_ns() < until_ns && await_room())
		;
}

int outlet_finish(struct outlet *outlet)
{
	static const char note[] = "lull: note: the run is over; waiting for stdout to be read\n";
	int64_t say_ns = clock_now_ns() + SILENT_WAIT_NS;

	while (outlet_flush(outlet) && !interrupt_requested() &&
	       (!outlet->give_up_ns || clock_now_ns() < outlet->give_up_ns)) {
		if (await_room() || clock_now_ns() < say_ns)
			continue;
		fd_write_briefly(STDERR_FILENO, note, sizeof(note) - 1);
		say_ns = NO_DEADLINE;
	}
	bool lost = outlet->failure || outlet->text.length;

	buf_clear(&outlet->text);
	return lost ? -1 : 0;
}
