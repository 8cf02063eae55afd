/* The tests that have not started, in order. Its head is in memory that the workers share, so a
 * worker can go from one test to the next without waiting for the main process. */
#ifndef RUN_QUEUE_H
#define RUN_QUEUE_H

#include "suite/suite.h"

#include <stdint.h>

#define NO_TEST SIZE_MAX

/* Tests are known by their index. A zeroed struct can be cleared. */
struct queue {
	const struct test *tests;
	size_t count;
	struct queue_head *head;
	struct lane *lanes; /* one for each parallelism group met so far */
	size_t lane_count;
	size_t *repeats; /* tests that are to run again, before any other */
	size_t repeat_count;
};

int queue_init(struct queue *queue, const struct test *tests, size_t count, struct error *err);

/* Whether queue_take has a test to give. Workers may take it first. */
bool queue_has_next(struct queue *queue);

/* The first test whose group has room, or NO_TEST. It counts against its group until queue_done. */
size_t queue_take(struct queue *queue);
void queue_done(struct queue *queue, size_t test);

/* Instead of queue_done: the test comes next once more, and keeps its place in its group. */
void queue_repeat(struct queue *queue, size_t test);

/* Lets workers help themselves, or stops that. It is off at first. */
void queue_offer(struct queue *queue, bool offered);

/* For a worker: the next test, if it is on offer and in no group; else NO_TEST. */
size_t queue_help_self(const struct queue *queue);

void queue_clear(struct queue *queue);

#endif
