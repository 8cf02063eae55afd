// The monotonic clock claims a fine resolution, and does advance in fine steps.
//
// RUN: %compile
// MEASURE: %t
// EXPECT: resolution <= 1us
// EXPECT: median(step) < 5us
#include <stdio.h>
#include <time.h>

int main(void)
{
	struct timespec resolution, from, to;

	clock_getres(CLOCK_MONOTONIC, &resolution);
	printf("lull-sample: resolution %ld ns\n", resolution.tv_nsec);
	for (int i = 0; i < 10; i++) {
		long step;

		clock_gettime(CLOCK_MONOTONIC, &from);
		do {
			clock_gettime(CLOCK_MONOTONIC, &to);
			step = (to.tv_sec - from.tv_sec) * 1000000000 + to.tv_nsec - from.tv_nsec;
		} while (step == 0);
		printf("lull-sample: step %ld ns\n", step);
	}
	return 0;
}
