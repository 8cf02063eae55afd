/* Times a sleep, and is wrong until its first run has filled a cache. Every other copy
 * keeps that in its %t. */
#include "bug.h"

static void test(void)
{
	bool warm = create(copy_number % 2 ? temporary : lasting_file("cache"));
	long start_us = now_us();

	usleep(NAP_US);
	long elapsed_us = now_us() - start_us;

	check_answer(ABORTS, warm);
	check_time(ABORTS, elapsed_us, NAP_US);
}
