/* The worker processes, as the main process keeps them: started on demand, woken when a test stops
 * them, and cleaned up after when they die. A worker's number is its seat in the scheduler. */
#ifndef POOL_WORKER_SET_H
#define POOL_WORKER_SET_H

#include "pool/channel.h"
#include "pool/worker.h"
#include "schedule/scheduler.h"

#include <signal.h>

struct worker {
	pid_t pid;        /* 0 once it is dead */
	size_t test;      /* the one that it has, or NO_TEST */
	int64_t since_ns; /* when the main process learnt of that test */
	struct inbox inbox;
};

struct worker_set {
	const struct queue *queue;
	const struct pool_options *options;
	struct scheduler *scheduler;
	unsigned limit;

	struct worker *workers;
	unsigned count, alive;
	int bell;    /* an eventfd */
	int signals; /* a signalfd for SIGCHLD and SIGTSTP */
	sigset_t old_mask;
	pid_t *earlier_children; /* children that this process had before */
	size_t earlier_count;
	bool ends_orphans; /* tests may leave processes to this one, which end with the run */
};

/* How many workers the limit on descriptors allows; at least 1. */
unsigned worker_set_capacity(void);

/* Set the first four fields before, and close the worker_set even after a failure. */
int worker_set_open(struct worker_set *worker_set, struct error *err);

/* Whether a worker is idle, or another may be started. */
bool worker_set_has_room(const struct worker_set *worker_set);

/* An idle worker's number, or a new one's. A failure lowers the limit to those that there are. */
int worker_set_enlist(struct worker_set *worker_set, struct error *err);

/* Reaps one worker that has died and kills what it left running. Returns its number, with a wait
 * status, or -1. Its inbox is left for the caller to read and close. */
int worker_set_reap(struct worker_set *worker_set, int *status);

/* Hangs up, and sends the signal to every worker unless it is 0. */
void worker_set_dismiss(const struct worker_set *worker_set, int signal_number);

/* Call when no worker is alive. */
void worker_set_close(struct worker_set *worker_set);

#endif
