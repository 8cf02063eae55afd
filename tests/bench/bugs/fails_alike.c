/* Times a sleep, and is wrong for a third of its random inputs. Both failures look the same,
 * so a run that was late as well leaves no sign of its wrong answer. */
#include "bug.h"

static void test(void)
{
	bool right = random_below(3) != 0;
	long start_us = now_us();

	usleep(NAP_US);
	long elapsed_us = now_us() - start_us;

	check_answer(SAYS_NOTHING, right);
	check_time(SAYS_NOTHING, elapsed_us, NAP_US);
}
