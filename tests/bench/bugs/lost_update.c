/* Two threads add to a total without a lock. Load hides it, since they then take turns. */
#include "bug.h"

static volatile long total;
static pthread_barrier_t start;

static void *add(void *unused)
{
	pthread_barrier_wait(&start);
	work(random_below(4 * ABOUT_A_MILLISECOND));
	long seen = total;

	work(2L * ABOUT_A_MILLISECOND);
	total = seen + 1;
	return unused;
}

static void test(void)
{
	pthread_t other;

	pthread_barrier_init(&start, NULL, 2);
	pthread_create(&other, NULL, add, NULL);
	add(NULL);
	pthread_join(other, NULL);
	check_answer(ABORTS, total == 2);
}
