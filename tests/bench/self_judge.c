/* How timing tests are written without lull: time a command and compare, by exit status.
 * Usage: self_judge RUNS LEAST_US MOST_US COMMAND...   The worst tenth of the runs is dropped. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	RUN_LIMIT = 1000
};

static double time_us(char **command)
{
	posix_spawn_file_actions_t actions;
	struct timespec start, end;
	int status = 1;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	clock_gettime(CLOCK_MONOTONIC, &start);
	if (posix_spawnp(&child, command[0], &actions, NULL, command, environ) == 0)
		waitpid(child, &status, 0);
	clock_gettime(CLOCK_MONOTONIC, &end);
	posix_spawn_file_actions_destroy(&actions);
	if (status)
		exit(2);
	return (double)(end.tv_sec - start.tv_sec) * 1e6 +
	       (double)(end.tv_nsec - start.tv_nsec) / 1e3;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
	long runs = argc > 4 ? strtol(argv[1], NULL, 10) : 0, kept = runs - runs / 10;
	double times[RUN_LIMIT], mean = 0;

	if (runs < 1 || runs > RUN_LIMIT)
		return 2;
	for (long i = 0; i < runs; i++)
		times[i] = time_us(argv + 4);
	qsort(times, runs, sizeof(*times), compare);
	for (long i = 0; i < kept; i++)
		mean += times[i] / (double)kept;
	printf("%.0f\n", mean);
	return mean < strtod(argv[2], NULL) || mean > strtod(argv[3], NULL);
}
