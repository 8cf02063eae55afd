/* The tests that have not started, in order. Its head is in memory that the workers share, so a
 * worker can go from one test to the next without waiting for the main process. */
#ifndef POOL_QUEUE_H
#define POOL_QUEUE_H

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
	size_t *repeats; /* to run again, or no longer waiting for another: they come first */
	size_t repeat_count;
	struct dependent *dependents; /* by the number of a node; NULL without nodes */
};

int queue_init(struct queue *queue, const struct test *tests, size_t count, struct error *err);

/* Whether queue_take has a test to give. Workers may take it first. */
bool queue_has_next(struct queue *queue);

/* The first test whose group has room and that waits for no other, or NO_TEST. It counts against
 * its group until queue_done. The rest of its batch is taken with it. */
size_t queue_take(struct queue *queue);
void queue_done(struct queue *queue, size_t test, bool failed);

/* For a worker: a setup of the test's that has failed, or NULL. */
const char *queue_failed_setup(const struct queue *queue, size_t test);

/* Instead of queue_done: the test comes next once more, and keeps its place in its group. */
void queue_repeat(struct queue *queue, size_t test);

/* Lets workers help themselves, or stops that. It is off at first. */
void queue_offer(struct queue *queue, bool offered);

/* For a worker: the next test, if it is on offer, in no group and not linked; else NO_TEST. */
size_t queue_help_self(const struct queue *queue);

void queue_clear(struct queue *queue);

#endif
