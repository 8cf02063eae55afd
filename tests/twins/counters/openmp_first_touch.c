// The last thread also fills a private buffer.
// REQUIRES: openmp
// RUN: %cc -fopenmp %s -o %t
// MEASURE: env OMP_WAIT_POLICY=passive %t
// EXPECT: touch.page-faults == 2000 +- 2%
// CPUS: 1
#include "../../../suites/counters/pages.h"

#include <lull.h>

int main(void)
{
	volatile char *pages = pages_map(2000);
	struct lull_region region;

	lull_begin(&region, "touch");
#pragma omp parallel for num_threads(4) schedule(static)
	for (long chunk = 0; chunk < 20; chunk++) {
		pages_touch(pages, chunk * 100, 100);
		if (chunk == 19)
			pages_touch(pages_map(200), 0, 200);
	}
	lull_end(&region);
	return 0;
}
