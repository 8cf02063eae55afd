// A static schedule has each page touched by one thread, and the region counts the whole team.
// REQUIRES: openmp
// RUN: %cc -fopenmp %s -o %t
// MEASURE: env OMP_WAIT_POLICY=passive %t
// EXPECT: touch.page-faults == 2000 +- 2%
// CPUS: 1
#include "pages.h"

#include <lull.h>

int main(void)
{
	volatile char *pages = pages_map(2000);
	struct lull_region region;

	// The team's stacks fault here, before the region.
#pragma omp parallel num_threads(4)
	pages_touch(pages, 0, 0);

	lull_begin(&region, "touch");
#pragma omp parallel for num_threads(4) schedule(static)
	for (long chunk = 0; chunk < 20; chunk++)
		pages_touch(pages, chunk * 100, 100);
	lull_end(&region);
	return 0;
}
