/* The worker processes, as the main process keeps them: started on demand, woken when a test stops
 * them, and cleaned up after when they die. A worker's number is its seat in the scheduler. */
#ifndef RUN_CREW_H
#define RUN_CREW_H

#include "run/channel.h"
#include "run/worker.h"
#include "schedule/scheduler.h"

#include <signal.h>

struct worker {
	pid_t pid;        /* 0 once it is dead */
	size_t test;      /* the one that it has, or NO_TEST */
	int64_t since_ns; /* when the main process learnt of that test */
	struct inbox inbox;
};

struct crew {
	const struct queue *queue;
	const struct pool_options *options;
	struct scheduler *scheduler;
	unsigned limit;

	struct worker *workers;
	unsigned count, alive;
	int bell;    /* an eventfd */
	int signals; /* a signalfd for SIGCHLD and SIGTSTP */
	sigset_t old_mask;
	pid_t *strangers; /* children that this process had before */
	size_t stranger_count;
	bool has_lodgers; /* tests may leave processes to this one, which end with the run */
};

/* How many workers the limit on descriptors allows; at least 1. */
unsigned crew_capacity(void);

/* Set the first four fields before, and close the crew even after a failure. */
int crew_open(struct crew *crew, struct error *err);

/* Whether a worker is idle, or another may be started. */
bool crew_has_room(const struct crew *crew);

/* An idle worker's number, or a new one's. A failure lowers the limit to those that there are. */
int crew_enlist(struct crew *crew, struct error *err);

/* Reaps one worker that has died and kills what it left running. Returns its number, with a wait
 * status, or -1. Its inbox is left for the caller to read and close. */
int crew_reap(struct crew *crew, int *status);

/* Hangs up, and sends the signal to every worker unless it is 0. */
void crew_dismiss(const struct crew *crew, int signal_number);

/* Call when no worker is alive. */
void crew_close(struct crew *crew);

#endif
