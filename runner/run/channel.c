#include "run/channel.h"

#include "base/file.h"
#include "exec/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	READ_BYTES = 16384
};

static bool send_all(const struct broker *end, const struct buf *bytes)
{
	for (size_t done = 0; done < bytes->length;) {
		ssize_t put = send(end->socket, bytes->data + done, bytes->length - done,
				   MSG_DONTWAIT | MSG_NOSIGNAL);

		if (put < 0 && errno != EAGAIN)
			return false;
		if (put < 0) {
			eventfd_write(end->bell, 1);
			poll(&(struct pollfd){.fd = end->socket, .events = POLLOUT}, 1, -1);
		} else {
			done += (size_t)put;
		}
	}
	return true;
}

bool channel_send(const struct broker *end, struct message message, const void *body, bool ring)
{
	struct buf bytes = {0};

	buf_add(&bytes, &message, sizeof(message));
	if (message.length)
		buf_add(&bytes, body, message.length);
	bool sent = send_all(end, &bytes);

	if (ring)
		eventfd_write(end->bell, 1);
	buf_clear(&bytes);
	return sent;
}

bool channel_await(const struct broker *end, struct order *order)
{
	struct pollfd fds[] = {{.fd = end->socket, .events = POLLIN},
			       {.fd = interrupt_fd(), .events = POLLIN}};

	TEMP_FAILURE_RETRY(poll(fds, COUNT_OF(fds), -1));
	return !interrupt_requested() && fd_read_exactly(end->socket, order, sizeof(*order)) == 0;
}

void inbox_fill(struct inbox *inbox)
{
	struct buf *bytes = &inbox->bytes;
	ssize_t got;

	if (inbox->taken) {
		memmove(bytes->data, bytes->data + inbox->taken, bytes->length - inbox->taken);
		buf_truncate(bytes, bytes->length - inbox->taken);
		inbox->taken = 0;
	}
	do {
		buf_reserve(bytes, READ_BYTES);
		got = recv(inbox->socket, bytes->data + bytes->length, READ_BYTES, MSG_DONTWAIT);
		bytes->length += got > 0 ? (size_t)got : 0;
		bytes->data[bytes->length] = '\0';
	} while (got == READ_BYTES);
}

const char *inbox_next(struct inbox *inbox, struct message *message)
{
	size_t left = inbox->bytes.length - inbox->taken;

	if (left < sizeof(*message))
		return NULL;
	const char *start = inbox->bytes.data + inbox->taken;

	memcpy(message, start, sizeof(*message));
	if (left - sizeof(*message) < message->length)
		return NULL;
	inbox->taken += sizeof(*message) + message->length;
	return start + sizeof(*message);
}

void inbox_reply(const struct inbox *inbox, const struct order *order)
{
	send(inbox->socket, order, sizeof(*order), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void inbox_close(struct inbox *inbox)
{
	fd_close(&inbox->socket);
	buf_clear(&inbox->bytes);
	inbox->taken = 0;
}
