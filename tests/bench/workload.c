/* The gauntlet's workloads and its load. Usage: workload KIND AMOUNT [ARGUMENT] */
#include "workload.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void sleep_until(int64_t us)
{
	struct timespec when = {us / 1000000, us % 1000000 * 1000};

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);
}

static void spin_until(int64_t us)
{
	while (now_us() < us)
		work(100);
}

static void *work_thread(void *steps)
{
	work(*(long *)steps);
	return NULL;
}

static void crowd(long steps)
{
	pthread_t threads[4];

	steps /= 4;
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, work_thread, &steps);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void sweep_memory(long passes)
{
	const size_t size = 16 << 20;
	volatile char *memory = calloc(size, 1);

	for (long pass = 0; memory && pass < passes; pass++)
		for (size_t at = 0; at < size; at += 64)
			memory[at]++;
	free((void *)memory);
}

/* The runs so far are counted in the length of a file. */
static long count_run(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
	struct stat status;

	if (fd < 0 || write(fd, "", 1) != 1 || fstat(fd, &status) < 0)
		exit(1);
	close(fd);
	return status.st_size;
}

static void make_traffic(int64_t until_us)
{
	const size_t half = 64 << 20;
	char *memory = calloc(2, half);

	for (int fill = 0; memory && now_us() < until_us; fill++) {
		memset(memory, fill, half);
		memcpy(memory + half, memory, half);
		__asm__ volatile("" ::"r"(memory) : "memory");
	}
	free(memory);
}

/* All burst processes follow the clock, so they come and go together: 300 ms in each 700. */
static void make_bursts(int64_t until_us)
{
	for (int64_t period = now_us() / 700000 * 700000; period < until_us; period += 700000) {
		spin_until(period + 300000);
		sleep_until(period + 700000);
	}
}

/* Prints how long a command takes, from just before its exec. */
static int time_command(char **command)
{
	int64_t *start_us = mmap(NULL, sizeof(*start_us), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 1;

	if (fork() == 0) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		*start_us = now_us();
		_exit(execv(command[0], command));
	}
	wait(&status);
	printf("elapsed %lld us\n", (long long)(now_us() - *start_us));
	return status != 0;
}

int main(int argc, char **argv)
{
	const char *kind = argc > 2 ? argv[1] : "", *argument = argc > 3 ? argv[3] : "0";
	long amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	if (strcmp(kind, "time") == 0)
		return time_command(argv + 2);
	setbuf(stdout, NULL);
	if (strncmp(kind, "load-", 5) == 0)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (strcmp(kind, "sleep") == 0) {
		usleep(amount);
	} else if (strcmp(kind, "work") == 0) {
		work(amount);
	} else if (strcmp(kind, "crowd") == 0) {
		crowd(amount);
	} else if (strcmp(kind, "memory") == 0) {
		sweep_memory(amount);
	} else if (strcmp(kind, "spin") == 0) {
		spin_until(now_us() + amount);
	} else if (strcmp(kind, "work-then-sleep") == 0) {
		int64_t deadline_us = now_us() + amount;

		work(strtol(argument, NULL, 10));
		sleep_until(deadline_us);
	} else if (strcmp(kind, "every-third") == 0 || strcmp(kind, "every-fifth") == 0) {
		long period = strcmp(kind, "every-third") == 0 ? 3 : 5;

		work(count_run(argument) % period ? amount : 2 * amount);
	} else if (strcmp(kind, "time-boxed") == 0) {
		for (int64_t until_us = now_us() + amount; now_us() < until_us; putchar('.'))
			work(20000);
	} else if (strcmp(kind, "two-speeds") == 0) {
		sweep_memory(1);
		work(count_run(argument) % 10 ? amount : amount / 3);
	} else if (strcmp(kind, "load-busy") == 0) {
		spin_until(now_us() + amount * 1000000);
	} else if (strcmp(kind, "load-bursts") == 0) {
		make_bursts(now_us() + amount * 1000000);
	} else if (strcmp(kind, "load-traffic") == 0) {
		make_traffic(now_us() + amount * 1000000);
	} else {
		fputs("usage: workload KIND AMOUNT [ARGUMENT]\n", stderr);
		return 2;
	}
	return 0;
}
