// A timerfd becomes readable when it expires.
//
// RUN: %compile
// MEASURE: %t
// EXPECT: expiry == 5ms +- 10%
// EXPECT: min(expiry) >= 5ms
#include <lull.h>
#include <stdint.h>
#include <sys/timerfd.h>
#include <unistd.h>

int main(void)
{
	const struct itimerspec once = {.it_value.tv_nsec = 5000000};
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	uint64_t expirations;

	for (int i = 0; i < 5; i++) {
		struct lull_region region;

		lull_begin(&region, "expiry");
		if (timerfd_settime(timer, 0, &once, NULL) != 0 ||
		    read(timer, &expirations, sizeof(expirations)) < 0)
			return 1;
		lull_end(&region);
	}
	return 0;
}
