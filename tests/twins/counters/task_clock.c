// The child spins.
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: task-clock < 10ms
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
	if (fork() > 0)
		return wait(NULL) < 0;
	while (clock() < CLOCKS_PER_SEC / 50)
		;
	return 0;
}
