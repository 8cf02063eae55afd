// Two threads pass 100 barriers in under 3 us each.
//
// RUN: %compile
// MEASURE: env OMP_NUM_THREADS=2 OMP_PROC_BIND=true %t
// EXPECT: median(barriers) < 300us
#include <lull.h>

static void barriers(void)
{
#pragma omp parallel
	for (int i = 0; i < 100; i++) {
#pragma omp barrier
	}
}

int main(void)
{
	barriers(); // starts the team
	for (int i = 0; i < 20; i++) {
		struct lull_region region;

		lull_begin(&region, "barriers");
		barriers();
		lull_end(&region);
	}
	return 0;
}
