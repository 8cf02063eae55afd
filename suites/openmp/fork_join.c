// A team of two forks and joins 50 times in under 8 us each.
//
// RUN: %compile
// MEASURE: env OMP_NUM_THREADS=2 OMP_PROC_BIND=true %t
// EXPECT: median(teams) < 400us
#include <lull.h>

static void teams(void)
{
	for (int i = 0; i < 50; i++) {
#pragma omp parallel
		__asm__ volatile("");
	}
}

int main(void)
{
	teams(); // starts the team
	for (int i = 0; i < 20; i++) {
		struct lull_region region;

		lull_begin(&region, "teams");
		teams();
		lull_end(&region);
	}
	return 0;
}
