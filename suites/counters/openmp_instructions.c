// A team that waits passively adds under 5% to the instructions of the work that it shares.
// REQUIRES: openmp, x86_64 || aarch64
// RUN: %cc -fopenmp %s -o %t
// MEASURE: env OMP_WAIT_POLICY=passive %t
// EXPECT: team.instructions == 8000000 +- 5%
// CPUS: 1
#include "countdown.h"

#include <lull.h>

int main(void)
{
	struct lull_region region;

	// The team starts here, before the region.
#pragma omp parallel num_threads(4)
	count_down(1);

	lull_begin(&region, "team");
#pragma omp parallel for num_threads(4) schedule(dynamic)
	for (int chunk = 0; chunk < 40; chunk++)
		count_down(100000);
	lull_end(&region);
	return 0;
}
