/* What each test is doing now. Its worker writes that to shared memory, so that telling it wakes
 * nobody, and the main process reads it for the progress line. Waits go into the result too. */
#ifndef RUN_ACTIVITY_H
#define RUN_ACTIVITY_H

#include "schedule/need.h"

struct context;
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

/* A step has had so many launches, and goes on for the sake of `awaited`: "a clear verdict". */
void activity_step(const struct context *context, size_t launches, const char *awaited);

/* The test blocks until it has the CPUs that it needs, or with NULL its locks. */
void activity_wait(const struct context *context, const struct need *need);

/* It has stopped waiting, or has given up its CPUs. */
void activity_resume(const struct context *context);

#endif
