// Waiting 20 ms for a child costs next to no CPU time. The perf event covers the child too.
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: task-clock < 10ms
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
	if (fork() == 0)
		return nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
	return wait(NULL) < 0;
}
