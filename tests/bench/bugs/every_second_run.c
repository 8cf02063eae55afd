/* Fails and passes in turns, and sleeps. Half of the copies begin with a failure. */
#include "bug.h"

static void test(void)
{
	const char *toggle = lasting_file("toggle");
	bool second = create(toggle);

	if (second)
		unlink(toggle);
	usleep(NAP_US);
	check_answer(ABORTS, second == copy_number % 2);
}
