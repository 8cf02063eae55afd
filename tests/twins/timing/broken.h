/* Timers that fire a quarter late, and a clock as coarse as the kernel's tick. */
#include <lull.h> /* before the macros, so that it keeps the real clock */
#include <poll.h>
#include <pthread.h>
#include <sys/timerfd.h>

static inline int late(int result)
{
	usleep(1250);
	return result;
}

#define nanosleep(...) late(nanosleep(__VA_ARGS__))
#define clock_nanosleep(...) late(clock_nanosleep(__VA_ARGS__))
#define poll(...) late(poll(__VA_ARGS__))
#define pthread_cond_timedwait(...) late(pthread_cond_timedwait(__VA_ARGS__))
#define timerfd_settime(...) (late(0), timerfd_settime(__VA_ARGS__))
#define clock_getres(clock, resolution) clock_getres(CLOCK_MONOTONIC_COARSE, resolution)
