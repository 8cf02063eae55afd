/* A search that misses the last of ten entries, tried on a random one. It also sleeps. */
#include "bug.h"

static void test(void)
{
	unsigned wanted = random_below(10), at = 0;

	usleep(NAP_US);
	while (at < 9 && at != wanted)
		at++;
	check_answer(SAYS_NOTHING, at < 9);
}
