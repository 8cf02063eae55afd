/* What each test is doing now. Its worker writes that to shared memory, so that telling it wakes
 * nobody, and the main process reads it for the progress line. Waits go into the result too. */
#ifndef RUN_ACTIVITY_H
#define RUN_ACTIVITY_H

#include <stddef.h>

struct test;

struct activity {
	unsigned launches; /* of its step, so far */
	unsigned cpus;     /* that it holds */
	char awaited[56];  /* completes "waiting for"; or empty */
};

/* A zeroed struct has none, and nothing is then told. */
struct activities {
	const struct test *tests;
	struct activity *items; /* one for each test */
	size_t count;
};

/* Call before the workers start. */
void activities_open(struct activities *activities, const struct test *tests, size_t count);
void activities_close(struct activities *activities);

#endif
