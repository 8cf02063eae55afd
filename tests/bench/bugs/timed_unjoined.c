/* Reads a thread's result without joining it, and then times a sleep. */
#include "bug.h"

static volatile int answer;

static void *compute(void *unused)
{
	answer = 42;
	return unused;
}

static void test(void)
{
	pthread_t worker;

	pthread_create(&worker, NULL, compute, NULL);
	work(1L << (14 + random_below(10)));
	check_answer(EXITS, answer == 42);
	long start_us = now_us();

	usleep(NAP_US);
	check_time(EXITS, now_us() - start_us, NAP_US);
}
