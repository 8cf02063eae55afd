/* Times a sleep, and is wrong for one random input in twelve. */
#include "bug.h"

static void test(void)
{
	long start_us = now_us();

	usleep(NAP_US);
	long elapsed_us = now_us() - start_us;

	check_answer(ABORTS, random_below(12) != 0);
	check_time(ABORTS, elapsed_us, NAP_US);
}
