/* How a running test asks the scheduler for locks and CPUs. The calls block, and the time spent in
 * them does not count against the test's timeout. Whatever is held ends with the test. */
#ifndef RUN_BROKER_H
#define RUN_BROKER_H

#include "base/strlist.h"

#include <sched.h>
#include <stdint.h>

struct broker;

struct need {
	unsigned cpus;    /* on distinct cores of one kind, or CPUS_ALL */
	bool alone;       /* none of this run's other tests may run meanwhile */
	int64_t rest_ns;  /* not before this long from now; other tests run in the meantime */
	int64_t quiet_ns; /* how long to wait for foreign load to pass, if the run's budget allows
			   */
};

struct grant {
	cpu_set_t cpus; /* one for each reserved core; for CPUS_ALL, every usable CPU */
	bool quiet;     /* no foreign load was seen on them just before */
};

enum reply {
	REPLY_GRANTED,
	REPLY_TOO_FEW, /* the machine has fewer cores than were asked for */
	REPLY_STOPPED, /* the run is being stopped */
};

/* Takes all the named locks at once. */
enum reply broker_lock(struct broker *broker, const struct strlist *names);

/* Gives up any CPUs held, then reserves others. On return the calling process is confined to them,
 * and its children inherit that. */
enum reply broker_reserve(struct broker *broker, const struct need *need, struct grant *grant);

/* Gives up the CPUs; the caller goes back among the ordinary tests. */
void broker_release(struct broker *broker);

/* The most cores that one reservation can have. */
unsigned broker_core_count(const struct broker *broker);

#endif
