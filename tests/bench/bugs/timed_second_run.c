/* Times some work, and is wrong in every second run. Half of the copies begin well. */
#include "bug.h"

static void test(void)
{
	const char *state = lasting_file("state");
	long start_us = now_us();

	work(2L * ABOUT_A_MILLISECOND);
	long elapsed_us = now_us() - start_us;
	bool restored = create(state) && unlink(state) == 0;

	check_answer(EXITS, restored == copy_number % 2);
	check_time(EXITS, elapsed_us, 2000);
}
