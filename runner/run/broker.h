/* How a running test asks the scheduler for locks and CPUs. The calls block, and the time spent in
 * them does not count against the test's timeout. Whatever is held ends with the test. */
#ifndef RUN_BROKER_H
#define RUN_BROKER_H

#include "schedule/need.h"

/* The worker that runs the test supplies it. */
struct broker {
	/* Takes all the named locks at once. */
	enum reply (*lock)(struct broker *broker, const struct strlist *names);

	/* Gives up any CPUs held, then reserves others. On return the calling process is confined
	 * to them, and its children inherit that. */
	enum reply (*reserve)(struct broker *broker, const struct need *need, struct grant *grant);

	/* Gives up the CPUs; the caller goes back among the ordinary tests. */
	void (*release)(struct broker *broker);

	/* The most cores that one reservation can have. */
	unsigned (*core_count)(const struct broker *broker);
};

#endif
