/* Fails in every run, and neither reads a clock nor waits for a time. */
#include "bug.h"

static void test(void)
{
	check_answer(EXITS, false);
}
