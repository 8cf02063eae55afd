/* Times a sleep, and takes its random input from the clock. A third of inputs go wrong. */
#include "bug.h"

static void test(void)
{
	long start_us = now_us();
	unsigned seed = (unsigned)start_us;

	usleep(NAP_US);
	long elapsed_us = now_us() - start_us;

	check_answer(ABORTS, rand_r(&seed) % 3 != 0);
	check_time(ABORTS, elapsed_us, NAP_US);
}
