#include "run/broker.h"

#include "run/channel.h"

#include <string.h>

static struct order ask(const struct broker *broker, enum topic topic, const void *body,
			size_t length)
{
	struct order order;

	if (channel_send(broker, (struct message){.topic = topic, .length = length}, body, true) &&
	    channel_await(broker, &order))
		return order;
	return (struct order){.reply = REPLY_STOPPED};
}

enum reply broker_lock(struct broker *broker, const struct strlist *names)
{
	struct buf body = {0};

	if (!names->count)
		return REPLY_GRANTED;
	for (size_t i = 0; i < names->count; i++)
		buf_add(&body, names->items[i], strlen(names->items[i]) + 1);
	enum reply reply = ask(broker, TOPIC_LOCK, body.data, body.length).reply;

	broker->asked = true;
	buf_clear(&body);
	return reply;
}

enum reply broker_reserve(struct broker *broker, const struct need *need, struct grant *grant)
{
	struct order order = ask(broker, TOPIC_RESERVE, need, sizeof(*need));

	broker->asked = true;
	*grant = order.grant;
	return order.reply;
}

void broker_release(struct broker *broker)
{
	if (broker->asked)
		ask(broker, TOPIC_RELEASE, NULL, 0);
}

unsigned broker_core_count(const struct broker *broker)
{
	struct order order = ask(broker, TOPIC_CORE_COUNT, NULL, 0);

	/* In a run that is being stopped, no test should find itself unsupported. */
	return order.reply == REPLY_GRANTED ? (unsigned)order.number : CPU_SETSIZE;
}
