#include "pool/printer.h"

#include "base/brief_io.h"
#include "exec/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
	STALL_MS = 200
};

/* A reader that trickles must not put off the reports for long either. */
#define DRAIN_NS NS_PER_S

bool printer_flush(struct printer *printer)
{
	struct buf *text = &printer->text;

	if (printer->discards)
		printer->written = text->length;
	if (!printer->failure && printer->written < text->length) {
		ssize_t put = fd_write_briefly(STDOUT_FILENO, text->data + printer->written,
					       text->length - printer->written);

		if (put >= 0)
			printer->written += (size_t)put;
		else if (errno != EAGAIN)
			printer->failure = errno;
	}
	if (!printer->failure && printer->written < text->length)
		return true;
	buf_truncate(text, 0);
	printer->written = 0;
	return false;
}

static bool await_room(void)
{
	return poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, STALL_MS) != 0;
}

void printer_drain(struct printer *printer)
{
	int64_t until_ns = clock_now_ns() + DRAIN_NS;

	while (printer_flush(printer) && clock_now_ns() < until_ns && await_room())
		;
}

int printer_finish(struct printer *printer)
{
	static const char note[] = "lull: note: the run is over; waiting for stdout to be read\n";
	int64_t say_ns = clock_now_ns() + SILENT_WAIT_NS;

	while (printer_flush(printer) && !interrupt_requested() &&
	       (!printer->give_up_ns || clock_now_ns() < printer->give_up_ns)) {
		if (await_room() || clock_now_ns() < say_ns)
			continue;
		fd_write_briefly(STDERR_FILENO, note, sizeof(note) - 1);
		say_ns = NO_DEADLINE;
	}
	bool lost = printer->failure || printer->text.length;

	buf_clear(&printer->text);
	return lost ? -1 : 0;
}
