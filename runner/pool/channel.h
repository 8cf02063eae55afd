/* What a worker and the main process say to each other, over a stream socket.
 *
 * The main process does not wake for the socket. It wakes for the bell, an eventfd that all
 * workers share and ring when they need it; results that need no answer are read in batches. */
#ifndef POOL_CHANNEL_H
#define POOL_CHANNEL_H

#include "base/buf.h"
#include "run/broker.h"

enum topic {
	TOPIC_RESULT,     /* body: result_encode's */
	TOPIC_STOPPED,    /* the same, of a test that was interrupted; the worker then exits */
	TOPIC_LOCK,       /* body: NUL-terminated names */
	TOPIC_RESERVE,    /* body: struct need */
	TOPIC_RELEASE,    /* no body */
	TOPIC_CORE_COUNT, /* no body */
};

/* From a worker, followed by the body. */
struct message {
	enum topic topic;
	size_t length;
	size_t next_test; /* with a result: the test that it has gone on to, or NO_TEST */
};

/* From the main process: a test for an idle worker, or the answer to a message. */
struct order {
	size_t number; /* the test, or the core count */
	enum reply reply;
	struct grant grant;
};

/* A worker's end. */
struct channel {
	struct broker broker; /* first, so that its functions can find the rest */
	int socket, bell;
	bool asked; /* it may hold locks or cores */
};

struct channel channel_open(int socket, int bell);

/* Both block, and return false when the main process has hung up or is gone. */
bool channel_send(const struct channel *end, struct message message, const void *body, bool ring);
bool channel_await(const struct channel *end, struct order *order);

/* The main process's end. */
struct inbox {
	int socket;
	struct buf bytes;
	size_t taken;
};

/* Reads what has arrived, without waiting. */
void inbox_fill(struct inbox *inbox);

/* The next whole message's body, valid until inbox_fill; or NULL. */
const char *inbox_next(struct inbox *inbox, struct message *message);

/* A worker that is gone is noticed elsewhere. */
void inbox_reply(const struct inbox *inbox, const struct order *order);

void inbox_close(struct inbox *inbox);

#endif
