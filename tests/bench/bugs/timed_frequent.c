/* Times a wait that runs out, and is right for only one random input in five. */
#include "bug.h"

#include <poll.h>

static void test(void)
{
	long start_us = now_us();

	poll(NULL, 0, NAP_US / 1000);
	long elapsed_us = now_us() - start_us;

	check_answer(EXITS, random_below(5) == 0);
	check_time(EXITS, elapsed_us, NAP_US);
}
