/* Brings the runnable threads of a paced test together, each on a CPU of its own. */
#ifndef CLOCK_PRELOAD_BARRIER_H
#define CLOCK_PRELOAD_BARRIER_H

#include "clock/preload/library.h"

struct turn {
	int64_t start_ns, length_ns; /* real time */
};

/* Sends a tick to each other thread that has woken. */
void barrier_call(void);
/* Holds the calling thread, which has arrived, until the next turn is about to start. */
struct turn barrier_wait(struct clock_task *self);

#endif
