// clock_nanosleep wakes at an absolute time.
//
// RUN: %compile
// MEASURE: %t
// EXPECT: sleep == 5ms +- 10%
// EXPECT: min(sleep) >= 5ms
#include <lull.h>
#include <time.h>

int main(void)
{
	struct timespec when;

	for (int i = 0; i < 5; i++) {
		struct lull_region region;

		lull_begin(&region, "sleep");
		clock_gettime(CLOCK_MONOTONIC, &when);
		when.tv_nsec += 5000000;
		when.tv_sec += when.tv_nsec / 1000000000;
		when.tv_nsec %= 1000000000;
		if (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL) != 0)
			return 1;
		lull_end(&region);
	}
	return 0;
}
