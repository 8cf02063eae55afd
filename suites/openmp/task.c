// One thread makes 100 tasks, and a team of two runs them, in under 5 us each.
//
// RUN: %compile
// MEASURE: env OMP_NUM_THREADS=2 OMP_PROC_BIND=true %t
// EXPECT: median(tasks) < 500us
#include <lull.h>

static void tasks(void)
{
#pragma omp parallel
#pragma omp single
	for (int i = 0; i < 100; i++) {
#pragma omp task
		__asm__ volatile("");
	}
}

int main(void)
{
	tasks(); // starts the team
	for (int i = 0; i < 20; i++) {
		struct lull_region region;

		lull_begin(&region, "tasks");
		tasks();
		lull_end(&region);
	}
	return 0;
}
