/* Reads a thread's result without joining it. Load reveals it. */
#include "bug.h"

static volatile bool done;

static void *compute(void *unused)
{
	work(ABOUT_A_MILLISECOND / 2);
	done = true;
	return unused;
}

static void test(void)
{
	pthread_t worker;

	pthread_create(&worker, NULL, compute, NULL);
	work(random_below(8 * ABOUT_A_MILLISECOND));
	check_answer(SAYS_NOTHING, done);
}
