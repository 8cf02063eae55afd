// A sleep gives up the CPU, and does not spin. Load can only add switches, hence one bound.
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: context-switches >= 18
#include <time.h>

int main(void)
{
	for (int i = 0; i < 20; i++)
		nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
	return 0;
}
