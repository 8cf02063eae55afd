// poll with nothing to report returns at its timeout.
//
// RUN: %compile
// MEASURE: %t
// EXPECT: timeout == 5ms +- 10%
// EXPECT: min(timeout) >= 5ms
#include <lull.h>
#include <poll.h>

int main(void)
{
	for (int i = 0; i < 5; i++) {
		struct lull_region region;

		lull_begin(&region, "timeout");
		if (poll(NULL, 0, 5) != 0)
			return 1;
		lull_end(&region);
	}
	return 0;
}
