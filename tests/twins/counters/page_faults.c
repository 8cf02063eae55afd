// The pages are given back between the two passes.
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: again.page-faults < 10
#include "../../../suites/counters/pages.h"

#include <lull.h>

int main(void)
{
	volatile char *pages = pages_map(1000);
	struct lull_region region;

	pages_touch(pages, 0, 1000);
	madvise((void *)pages, 20 * sysconf(_SC_PAGESIZE), MADV_DONTNEED);
	lull_begin(&region, "again");
	pages_touch(pages, 0, 1000);
	lull_end(&region);
	return 0;
}
