// A wait on a condition variable that nobody signals ends at its deadline.
//
// RUN: %compile
// MEASURE: %t
// EXPECT: timeout == 5ms +- 10%
// EXPECT: min(timeout) >= 5ms
#include <errno.h>
#include <lull.h>
#include <pthread.h>
#include <time.h>

int main(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	struct timespec when;

	pthread_mutex_lock(&mutex);
	for (int i = 0; i < 5; i++) {
		struct lull_region region;

		lull_begin(&region, "timeout");
		clock_gettime(CLOCK_REALTIME, &when);
		when.tv_nsec += 5000000;
		when.tv_sec += when.tv_nsec / 1000000000;
		when.tv_nsec %= 1000000000;
		if (pthread_cond_timedwait(&never, &mutex, &when) != ETIMEDOUT)
			return 1;
		lull_end(&region);
	}
	return 0;
}
