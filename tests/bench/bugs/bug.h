/* The frame of a test with a bug that time does not cause. Usage: PROGRAM NOTES NUMBER TEMPORARY
 * NUMBER tells the copies of a test apart, and TEMPORARY is its %t. A test checks its answer before
 * its time, so each wrong answer that it notes is also one that it fails for. */
#ifndef BENCH_BUG_H
#define BENCH_BUG_H

#include "../self_notes.h"
#include "../workload.h"

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
	ABOUT_A_MILLISECOND = 1000000, /* in steps of work() */
	NAP_US = 5000,
	/* An idle machine meets it, and a busy one often does not. */
	ALLOWANCE_US = 4000,
};

static const char *notes, *temporary;
static long copy_number;

static void test(void);

static inline unsigned random_below(unsigned bound)
{
	unsigned value;

	if (getrandom(&value, sizeof(value), 0) != sizeof(value))
		exit(2);
	return value % bound;
}

/* A file that outlives the run, in a place that the runner does not clear. */
static inline const char *lasting_file(const char *suffix)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s.%s", notes, suffix);
	return path;
}

/* Returns whether it was there already. */
static inline bool create(const char *path)
{
	bool found = access(path, F_OK) == 0;

	note(path, "made");
	return found;
}

static inline long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* How a test fails: as assert() does, with a message and status 1, or with the status alone. */
enum manner {
	ABORTS,
	EXITS,
	SAYS_NOTHING
};

static inline void fail(enum manner manner, const char *message)
{
	if (manner != SAYS_NOTHING)
		fprintf(stderr, "%s\n", message);
	if (manner == ABORTS)
		abort();
	exit(1);
}

static inline void check_answer(enum manner manner, bool right)
{
	if (right)
		return;
	note(notes, "wrong");
	fail(manner, "check failed: answer == expected");
}

static inline void check_time(enum manner manner, long elapsed_us, long expected_us)
{
	char message[80];

	snprintf(message, sizeof(message), "check failed: elapsed < limit (%ld us)", elapsed_us);
	if (elapsed_us >= expected_us + ALLOWANCE_US)
		fail(manner, message);
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		fprintf(stderr, "usage: %s NOTES NUMBER TEMPORARY\n", argv[0]);
		return 2;
	}
	notes = argv[1];
	copy_number = strtol(argv[2], NULL, 10);
	temporary = argv[3];
	note(notes, "run");
	test();
	note(notes, "passed");
	return 0;
}

#endif
