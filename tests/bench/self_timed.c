/* Tests that time themselves. Usage: self_timed KIND AMOUNT LIMIT_US [NOTES]
 * The time of each is in proportion to its amount. */
#include "self_timed.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	ROUNDS = 10,
	RALLIES = 20,
	CROWD = 8,
};

static long amount;
static sem_t turns[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static double now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void sleeps(void)
{
	for (int i = 0; i < ROUNDS; i++)
		usleep(amount / ROUNDS / 1000);
}

static void *work_all(void *unused)
{
	work(amount);
	return unused;
}

static void work_alone(void)
{
	work(amount);
}

static void condition_waits(void)
{
	pthread_mutex_lock(&mutex);
	for (int i = 0; i < ROUNDS; i++) {
		struct timespec until;

		work(amount / ROUNDS / 2);
		clock_gettime(CLOCK_REALTIME, &until);
		until.tv_nsec += amount / ROUNDS / 2;
		until.tv_sec += until.tv_nsec / 1000000000;
		until.tv_nsec %= 1000000000;
		while (pthread_cond_timedwait(&condition, &mutex, &until) == 0)
			;
	}
	pthread_mutex_unlock(&mutex);
}

static void timer_waits(void)
{
	struct pollfd timer = {timerfd_create(CLOCK_MONOTONIC, 0), POLLIN, 0};

	for (int i = 0; i < ROUNDS; i++) {
		work(amount / ROUNDS / 2);
		timerfd_settime(timer.fd, 0,
				&(struct itimerspec){.it_value.tv_nsec = amount / ROUNDS / 2},
				NULL);
		poll(&timer, 1, -1);
	}
}

static void beside(void *(*other)(void *), int count, void (*own)(void))
{
	pthread_t threads[CROWD];

	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, other, NULL);
	own();
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* As OMP_PROC_BIND does for a team, when the gauntlet takes the undisturbed time. */
static void bind_next_thread_elsewhere(void)
{
	pthread_attr_t attributes;
	cpu_set_t others;

	sched_getaffinity(0, sizeof(others), &others);
	CPU_CLR(sched_getcpu(), &others);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(others), &others);
	pthread_setattr_default_np(&attributes);
	pthread_attr_destroy(&attributes);
}

static void side_by_side(void)
{
	if (getenv("OMP_PROC_BIND"))
		bind_next_thread_elsewhere();
	beside(work_all, 1, work_alone);
}

static void crowd(void)
{
	amount /= CROWD / 2;
	beside(work_all, CROWD - 1, work_alone);
}

static long rallies;

static void *answer(void *unused)
{
	for (long i = 0; i < rallies; i++) {
		sem_wait(&turns[1]);
		work(amount / rallies / 2);
		sem_post(&turns[0]);
	}
	return unused;
}

static void serve(void)
{
	for (long i = 0; i < rallies; i++) {
		work(amount / rallies / 2);
		sem_post(&turns[1]);
		sem_wait(&turns[0]);
	}
}

static void hand_over(void)
{
	rallies = 1;
	beside(answer, 1, serve);
}

static void ping_pong(void)
{
	rallies = RALLIES;
	beside(answer, 1, serve);
}

static void child(void)
{
	if (fork() == 0) {
		work(amount);
		_exit(0);
	}
	wait(NULL);
}

static const struct {
	const char *name;
	void (*run)(void);
} kinds[] = {
	{"sleeps", sleeps},       {"work", work_alone},           {"condition", condition_waits},
	{"timer", timer_waits},   {"side-by-side", side_by_side}, {"crowd", crowd},
	{"hand-over", hand_over}, {"ping-pong", ping_pong},       {"child", child},
};

int main(int argc, char **argv)
{
	sem_init(&turns[0], 0, 0);
	sem_init(&turns[1], 0, 0);
	for (size_t i = 0; argc >= 4 && i < sizeof(kinds) / sizeof(*kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) != 0)
			continue;
		amount = strtol(argv[2], NULL, 10);
		note(argv[4], "run");
		double start_s = now_s();

		kinds[i].run();
		return report(now_s() - start_s, argv[3], argv[4]);
	}
	fputs("usage: self_timed KIND AMOUNT LIMIT_US [NOTES]\n", stderr);
	return 2;
}
