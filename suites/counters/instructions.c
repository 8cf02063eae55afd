// A region counts its own instructions, and the process counts its start as well.
// REQUIRES: x86_64 || aarch64
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: loop.instructions == 2000000 +- 1%
// MEASURE: %t
// EXPECT: instructions > 2000000
// EXPECT: instructions < 4000000
#include "countdown.h"

#include <lull.h>

int main(void)
{
	struct lull_region region;

	lull_begin(&region, "loop");
	count_down(1000000);
	lull_end(&region);
	return 0;
}
