#include "pool/channel.h"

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

static bool send_all(const struct channel *end, const struct buf *bytes)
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

bool channel_send(const struct channel *end, struct message message, const void *body, bool ring)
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

bool channel_await(const struct channel *end, struct order *order)
{
	struct pollfd fds[] = {{.fd = end->socket, .events = POLLIN},
			       {.fd = interrupt_fd(), .events = POLLIN}};

	TEMP_FAILURE_RETRY(poll(fds, COUNT_OF(fds), -1));
	return !interrupt_requested() && fd_read_exactly(end->socket, order, sizeof(*order)) == 0;
}

static struct order ask(const struct broker *broker, enum topic topic, const void *body,
			size_t length)
{
	const struct channel *end = (const struct channel *)broker;
	struct order order;

	if (channel_send(end, (struct message){.topic = topic, .length = length}, body, true) &&
	    channel_await(end, &order))
		return order;
	return (struct order){.reply = REPLY_STOPPED};
}

static enum reply ask_lock(struct broker *broker, const struct strlist *names)
{
	struct buf body = {0};

	if (!names->count)
		return REPLY_GRANTED;
	for (size_t i = 0; i < names->count; i++)
		buf_add(&body, names->items[i], strlen(names->items[i]) + 1);
	enum reply reply = ask(broker, TOPIC_LOCK, body.data, body.length).reply;

	((struct channel *)broker)->asked = true;
	buf_clear(&body);
	return reply;
}

static enum reply ask_reserve(struct broker *broker, const struct need *need, struct grant *grant)
{
	struct order order = ask(broker, TOPIC_RESERVE, need, sizeof(*need));

	((struct channel *)broker)->asked = true;
	*grant = order.grant;
	return order.reply;
}

static void ask_release(struct broker *broker)
{
	if (((struct channel *)broker)->asked)
		ask(broker, TOPIC_RELEASE, NULL, 0);
}

static unsigned ask_core_count(const struct broker *broker)
{
	struct order order = ask(broker, TOPIC_CORE_COUNT, NULL, 0);

	/* In a run that is being stopped, no test should find itself unsupported. */
	return order.reply == REPLY_GRANTED ? (unsigned)order.number : CPU_SETSIZE;
}

struct channel channel_open(int socket, int bell)
{
	return (struct channel){.broker = {ask_lock, ask_reserve, ask_release, ask_core_count},
				.socket = socket,
				.bell = bell};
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
