/* Times two threads, and expects the one that was started first to finish first. */
#include "bug.h"

#include <sched.h>
#include <stdatomic.h>

static char names[2];
static void *_Atomic winner;

static void *run(void *name)
{
	void *nobody = NULL;

	for (unsigned turns = random_below(4); turns > 0; turns--) {
		work(ABOUT_A_MILLISECOND / 4);
		sched_yield();
	}
	atomic_compare_exchange_strong(&winner, &nobody, name);
	return NULL;
}

static void test(void)
{
	pthread_t threads[2];
	long start_us = now_us();

	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, run, &names[i]);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	long elapsed_us = now_us() - start_us;

	check_answer(ABORTS, winner == &names[0]);
	check_time(ABORTS, elapsed_us, 1000);
}
