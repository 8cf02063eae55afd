// nanosleep sleeps for as long as it is asked to.
//
// RUN: %compile
// MEASURE: %t
// EXPECT: sleep == 5ms +- 10%
// EXPECT: min(sleep) >= 5ms
#include <lull.h>
#include <time.h>

int main(void)
{
	const struct timespec span = {.tv_nsec = 5000000};

	for (int i = 0; i < 5; i++) {
		struct lull_region region;

		lull_begin(&region, "sleep");
		if (nanosleep(&span, NULL) != 0)
			return 1;
		lull_end(&region);
	}
	return 0;
}
