/* Tests that check their own timing, and some with bugs. Usage: subject KIND [ARGUMENT]
 * Their work is so much CPU time, so an idle machine of any speed passes the good ones. Two rivals
 * for their CPU make all of those fail. */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const char *argument;
static sem_t done;
static atomic_int count;

static double now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void work(double seconds)
{
	for (double end = now(CLOCK_THREAD_CPUTIME_ID) + seconds;
	     now(CLOCK_THREAD_CPUTIME_ID) < end;)
		;
}

static bool is_in_time(void)
{
	double start = now(CLOCK_MONOTONIC);

	work(0.03);
	return now(CLOCK_MONOTONIC) - start < 0.045 || puts("late") < 0;
}

static void *work_and_post(void *seconds)
{
	work(*(double *)seconds);
	sem_post(&done);
	return NULL;
}

static void start_worker(double seconds)
{
	static double amount;
	pthread_t worker;

	amount = seconds;
	pthread_create(&worker, NULL, work_and_post, &amount);
	pthread_detach(worker);
}

static bool is_done_within(long ms)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += (until.tv_nsec + ms * 1000000) / 1000000000;
	until.tv_nsec = (until.tv_nsec + ms * 1000000) % 1000000000;
	return sem_timedwait(&done, &until) == 0;
}

static bool timed_wait(void)
{
	start_worker(0.06);
	return is_done_within(100);
}

static bool sleep_then_check(void)
{
	start_worker(0.06);
	usleep(100000);
	return sem_trywait(&done) == 0;
}

static bool ticks(void)
{
	for (double end = now(CLOCK_MONOTONIC) + 0.06; now(CLOCK_MONOTONIC) < end; count++)
		work(0.002);
	return count >= 20;
}

/* A lower bound, on the time that is left before a deadline. */
static bool least(void)
{
	double end = now(CLOCK_MONOTONIC) + 0.06;

	work(0.03);
	return end - now(CLOCK_MONOTONIC) > 0.015;
}

static bool watchdog(void)
{
	ualarm(100000, 0);
	work(0.06);
	return true;
}

static bool socket_reply(void)
{
	struct timeval limit = {0, 100000};
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
		return false;
	if (fork() == 0) {
		work(0.06);
		_exit(write(ends[1], "x", 1) != 1);
	}
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	return read(ends[0], &(char){0}, 1) == 1;
}

static bool file_time(void)
{
	bool in_time = is_in_time();
	double before = now(CLOCK_REALTIME);
	struct stat status;

	if (fstat(fileno(tmpfile()), &status) < 0)
		return false;
	double stamp = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;

	return (stamp > before - 0.02 && stamp <= now(CLOCK_REALTIME) + 1e-6 && in_time) ||
	       (in_time && puts("a new file has another time") < 0);
}

/* Each stays on a CPU of its own. */
static void *take_turns(void *is_first)
{
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus) && seen++ != !is_first)
			CPU_CLR(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	for (int round = 1; round <= 5; round++) {
		work(0.007);
		for (count++; count < 2 * round;)
			;
	}
	return NULL;
}

static bool team(void)
{
	double start = now(CLOCK_MONOTONIC);
	pthread_t other;

	pthread_create(&other, NULL, take_turns, NULL);
	take_turns(&other);
	pthread_join(other, NULL);
	return now(CLOCK_MONOTONIC) - start < strtod(argument, NULL);
}

static bool long_work(void)
{
	work(0.2);
	return true;
}

/* From 1, by the length of the file that the argument names. */
static long run_number(void)
{
	int fd = open(argument, O_WRONLY | O_APPEND | O_CREAT, 0666);

	return write(fd, ".", 1) == 1 ? lseek(fd, 0, SEEK_CUR) : 0;
}

static bool is_right(long wrong_in)
{
	return run_number() != wrong_in || puts("wrong sum") < 0;
}

static bool wrong_without_time(void)
{
	work(0.02);
	return is_right(1);
}

static bool wrong_once(void)
{
	double start = now(CLOCK_MONOTONIC);

	work(0.02);
	return run_number() != 1 && now(CLOCK_MONOTONIC) - start < 1000;
}

static bool wrong_once_and_late(void)
{
	return is_right(1) + is_in_time() == 2;
}

static bool late_then_wrong(void)
{
	return is_right(3) + is_in_time() == 2;
}

/* In its second run it misses a bound by its work, which takes so long. */
static bool too_slow_once(double seconds)
{
	bool is_second = run_number() == 2;
	double start = now(CLOCK_MONOTONIC);

	work(is_second ? seconds : 0.06);
	return now(CLOCK_MONOTONIC) - start < (is_second ? 0.02 : 0.09);
}

static bool slowed_once(void)
{
	return too_slow_once(0.03);
}

static bool slow_once(void)
{
	return too_slow_once(0.2);
}

static bool lost_wake_up_once(void)
{
	if (run_number() != 1)
		start_worker(0.001);
	now(CLOCK_MONOTONIC);
	work(0.02);
	return is_done_within(300);
}

static bool corrupts_once(void)
{
	char *volatile block = malloc(64);

	is_in_time();
	free(block);
	if (run_number() == 1)
		free(block); /* NOLINT(clang-analyzer-unix.Malloc) */
	return true;
}

static bool crashes_in(long run)
{
	bool in_time = is_in_time();

	return (run_number() != run || raise(SIGSEGV)) && in_time;
}

static bool crashes_once(void)
{
	return crashes_in(1);
}

static bool late_then_crashes(void)
{
	return crashes_in(2);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		bool (*passes)(void);
	} kinds[] = {
		{"timed-wait", timed_wait},
		{"sleep-then-check", sleep_then_check},
		{"ticks", ticks},
		{"least", least},
		{"alarm", watchdog},
		{"socket", socket_reply},
		{"file-time", file_time},
		{"team", team},
		{"long-work", long_work},
		{"wrong-without-time", wrong_without_time},
		{"wrong-once", wrong_once},
		{"wrong-once-and-late", wrong_once_and_late},
		{"late-then-wrong", late_then_wrong},
		{"slowed-once", slowed_once},
		{"slow-once", slow_once},
		{"lost-wake-up-once", lost_wake_up_once},
		{"corrupts-once", corrupts_once},
		{"crashes-once", crashes_once},
		{"late-then-crashes", late_then_crashes},
	};

	argument = argv[argc - 1];
	sem_init(&done, 0, 0);
	for (size_t i = 0; argc > 1 && i < sizeof(kinds) / sizeof(*kinds); i++)
		if (strcmp(argv[1], kinds[i].name) == 0)
			return !kinds[i].passes();
	return 2;
}
