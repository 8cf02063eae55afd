/* The floor for any test runner: spawn_loop COUNT JOBS PROGRAM starts PROGRAM COUNT times, JOBS at
 * a time, and does nothing else. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: spawn_loop COUNT JOBS PROGRAM\n", stderr);
		return 2;
	}
	long left = strtol(argv[1], NULL, 10), jobs = strtol(argv[2], NULL, 10), running = 0;

	while (left > 0 || running > 0) {
		pid_t child;
		int status;

		if (left > 0 && running < jobs) {
			if (posix_spawn(&child, argv[3], NULL, NULL, argv + 3, environ) != 0)
				return 1;
			left--;
			running++;
		} else if (wait(&status) < 0 || status != 0) {
			return 1;
		} else {
			running--;
		}
	}
	return 0;
}
