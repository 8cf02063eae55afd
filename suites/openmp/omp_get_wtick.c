// omp_get_wtick claims a fine tick, and omp_get_wtime does advance in fine steps.
//
// RUN: %compile
// MEASURE: %t
// EXPECT: tick > 0s
// EXPECT: tick <= 1us
// EXPECT: median(step) < 5us
#include <omp.h>
#include <stdio.h>

int main(void)
{
	printf("lull-sample: tick %g s\n", omp_get_wtick());
	for (int i = 0; i < 10; i++) {
		double from = omp_get_wtime(), to = from;

		while (to == from)
			to = omp_get_wtime();
		printf("lull-sample: step %g s\n", to - from);
	}
	return 0;
}
