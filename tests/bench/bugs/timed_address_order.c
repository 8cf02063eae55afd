/* Times some work, and expects a table that hashes addresses to keep its order. */
#include "bug.h"

static unsigned bucket(const void *key)
{
	return (unsigned)((uintptr_t)key * 0x9e3779b97f4a7c15U >> 56);
}

static void test(void)
{
	static char first;
	char second = 0;
	long start_us = now_us();

	work(2L * ABOUT_A_MILLISECOND);
	long elapsed_us = now_us() - start_us;

	check_answer(EXITS, bucket(&first) <= bucket(&second));
	check_time(EXITS, elapsed_us, 2000);
}
