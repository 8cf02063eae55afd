/* Gives a wrong answer until its own first run has filled a cache. */
#include "bug.h"

static void test(void)
{
	check_answer(EXITS, create(lasting_file("cache")));
}
