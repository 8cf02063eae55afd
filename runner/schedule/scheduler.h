/* Job slots, locks and cores for one run. Each worker has a seat, numbered from 0. No call blocks.
 *
 * One pass of the caller's loop: report what workers did, scheduler_serve, start tests while
 * scheduler_has_slot, then sleep as scheduler_pause says. */
#ifndef SCHEDULE_SCHEDULER_H
#define SCHEDULE_SCHEDULER_H

#include "schedule/need.h"

#include <sys/types.h>

struct scheduler;

struct scheduler_options {
	unsigned jobs;       /* 0: from affinity and the cgroup's quota */
	int64_t max_wait_ns; /* for foreign load to pass, over the whole run */
	/* Ends the wait of a seat that wanted locks or cores. */
	void (*answer)(void *context, unsigned seat, enum reply reply, const struct grant *grant);
	void *context;
};

struct pause {
	int64_t until_ns;    /* or NO_DEADLINE */
	int fd;              /* also wake when this is readable; or -1 */
	bool uncontended;    /* a worker may go on to another ordinary test without asking */
	const char *awaited; /* from outside the run: static text after "waiting for"; or NULL */
	int waiter;          /* the seat that waits for it, or -1 */
};

/* NULL for a mistake in the environment. hwloc is not loaded until cores are wanted. */
struct scheduler *scheduler_new(const struct scheduler_options *options, struct error *err);

unsigned scheduler_jobs(const struct scheduler *scheduler);

/* The most cores that one reservation can have. */
unsigned scheduler_core_count(struct scheduler *scheduler);

/* A new worker takes the next seat, or that of a dead one. */
void scheduler_seat(struct scheduler *scheduler, unsigned seat, pid_t worker);

/* Call in every forked child, so that no lock outlives the main process. */
void scheduler_disown(struct scheduler *scheduler);

void scheduler_serve(struct scheduler *scheduler);

/* Whether another test may start now. */
bool scheduler_has_slot(struct scheduler *scheduler);

struct pause scheduler_pause(struct scheduler *scheduler);

/* Puts the seat's test among the ordinary ones: when it begins, and to give up its cores. */
void scheduler_share_cpus(struct scheduler *scheduler, unsigned seat);
/* `names` is a run of NUL-terminated strings. */
void scheduler_want_locks(struct scheduler *scheduler, unsigned seat, const char *names,
			  size_t length);
void scheduler_want_cores(struct scheduler *scheduler, unsigned seat, const struct need *need);
/* Frees all that the seat has or wants. Adds to `warnings` what it had to share. */
void scheduler_end_test(struct scheduler *scheduler, unsigned seat, struct strlist *warnings);

/* Gives back make's tokens and this process's affinity. Accepts NULL. */
void scheduler_free(struct scheduler *scheduler);

#endif
