// The loop runs 3% too long.
// REQUIRES: x86_64 || aarch64
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: loop.instructions == 2000000 +- 1%
#include "../../../suites/counters/countdown.h"

#include <lull.h>

int main(void)
{
	struct lull_region region;

	lull_begin(&region, "loop");
	count_down(1030000);
	lull_end(&region);
	return 0;
}
