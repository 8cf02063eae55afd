/* The floor for any test runner: starts PROGRAM COUNT times and does nothing else.
 * The count is divided among LOOPS processes, each of which keeps JOBS children running. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int loop(long left, long jobs, char **command)
{
	for (long running = 0; left > 0 || running > 0;) {
		pid_t child;
		int status;

		if (left > 0 && running < jobs) {
			if (posix_spawn(&child, command[0], NULL, NULL, command, environ) != 0)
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

int main(int argc, char **argv)
{
	if (argc != 5) {
		fputs("usage: spawn_loop COUNT LOOPS JOBS PROGRAM\n", stderr);
		return 2;
	}
	long count = strtol(argv[1], NULL, 10), loops = strtol(argv[2], NULL, 10);
	long jobs = strtol(argv[3], NULL, 10);
	int failed = 0;

	if (loops == 1)
		return loop(count, jobs, argv + 4);
	for (long i = 0; i < loops; i++) {
		pid_t child = fork();

		if (child == 0)
			return loop((count + i) / loops, jobs, argv + 4);
		failed |= child < 0;
	}
	for (int status; wait(&status) > 0;)
		failed |= status != 0;
	return failed;
}
