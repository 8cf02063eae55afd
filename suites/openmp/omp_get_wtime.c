// omp_get_wtime measures 100 sleeps of 10 ms. Without the 10 worst, it is right within 5%.
//
// RUN: %compile
// MEASURE: %t
// REPEAT: 10
// TRIM: worst 10%
// EXPECT: sleep == 10ms +- 5%
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
	for (int i = 0; i < 10; i++) {
		double start = omp_get_wtime();

		usleep(10000);
		printf("lull-sample: sleep %.9f s\n", omp_get_wtime() - start);
	}
	return 0;
}
