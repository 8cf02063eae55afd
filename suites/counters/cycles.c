// A tight loop takes at most a few cycles a turn. Only samples that ran the loop alone count.
// REQUIRES: x86_64 || aarch64
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: loop.cycles < 4000000 cycles
// VALIDATE: loop.instructions-retired < 2020000
#include "countdown.h"

#include <lull.h>

int main(void)
{
	struct lull_region region;

	for (int i = 0; i < 5; i++) {
		lull_begin(&region, "loop");
		count_down(1000000);
		lull_end(&region);
	}
	return 0;
}
