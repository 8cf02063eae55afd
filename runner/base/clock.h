/* The monotonic clock, in nanoseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
#define NO_DEADLINE INT64_MAX

static inline int64_t clock_read_ns(clockid_t clock)
{
	struct timespec now = {0};

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t clock_now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

static inline double seconds_of(int64_t ns)
{
	return (double)ns / 1e9;
}

static inline int64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

/* A span that has already run out becomes zero, which the kernel accepts. */
static inline struct timespec timespec_of(int64_t ns)
{
	ns = ns < 0 ? 0 : ns;
	return (struct timespec){.tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}

/* Returns early when a signal is handled. */
static inline void clock_sleep_ns(int64_t ns)
{
	struct timespec span = timespec_of(ns);

	nanosleep(&span, NULL);
}

#endif
