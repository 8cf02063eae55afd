// Anonymous memory faults on the first touch of each page, and never again.
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: first.page-faults == 1000 +- 2%
// EXPECT: again.page-faults < 10
// VALIDATE: major-faults == 0
#include "pages.h"

#include <lull.h>

int main(void)
{
	volatile char *pages = pages_map(1000);
	struct lull_region region;

	lull_begin(&region, "first");
	pages_touch(pages, 0, 1000);
	lull_end(&region);

	lull_begin(&region, "again");
	pages_touch(pages, 0, 1000);
	lull_end(&region);
	return 0;
}
