/* This program runs itself on a corrected clock that it keeps at half speed, and a day ahead. A
 * reading or a wait that passed the library by would be far off, however busy the machine is. */
#include "testing.h"

#include "base/clock.h"
#include "clock/account.h"
#include "clock/corrected.h"
#include "kernel/syscall.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#define SPAN_NS (6 * NS_PER_MS)
#define AHEAD_NS (86400 * NS_PER_S)

static const struct timespec span = {.tv_nsec = SPAN_NS};

static struct timespec *later(clockid_t clock)
{
	static struct timespec time;

	time = timespec_of(clock_read_ns(clock) + SPAN_NS);
	return &time;
}

static bool on_condition(clockid_t clock)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_condattr_t attributes;
	pthread_cond_t condition;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, clock);
	pthread_cond_init(&condition, &attributes);
	pthread_mutex_lock(&mutex);
	return pthread_cond_timedwait(&condition, &mutex, later(clock)) == ETIMEDOUT;
}

static bool on_mutex(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	return pthread_mutex_timedlock(&mutex, later(CLOCK_REALTIME)) == ETIMEDOUT;
}

static bool on_semaphore(void)
{
	sem_t semaphore;

	sem_init(&semaphore, 0, 0);
	return sem_timedwait(&semaphore, later(CLOCK_REALTIME)) < 0 && errno == ETIMEDOUT;
}

static bool on_futex(int operation, const struct timespec *time)
{
	int word = 0;

	return syscall(SYS_futex, &word, operation, 0, time, NULL, FUTEX_BITSET_MATCH_ANY) < 0 &&
	       errno == ETIMEDOUT;
}

static bool on_timerfd(void)
{
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);
	uint64_t expiries = 0;

	timerfd_settime(fd, 0, &(struct itimerspec){.it_value = span}, NULL);
	return read(fd, &expiries, sizeof(expiries)) > 0 && expiries == 1;
}

static bool on_alarm_signal(bool posix)
{
	sigset_t alarm;
	timer_t timer;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigprocmask(SIG_BLOCK, &alarm, NULL);
	if (posix && timer_create(CLOCK_REALTIME, NULL, &timer) == 0)
		timer_settime(timer, TIMER_ABSTIME,
			      &(struct itimerspec){.it_value = *later(CLOCK_REALTIME)}, NULL);
	else
		ualarm(SPAN_NS / NS_PER_US, 0);
	return sigwaitinfo(&alarm, NULL) == SIGALRM;
}

static bool in_child(void)
{
	int status = 1;

	return fork() ? wait(&status) > 0 && !status
		      : execle("/bin/sleep", "sleep", "0.006", NULL, (char *[]){NULL});
}

static int complaints;

static void check(bool holds, const char *what)
{
	if (!holds)
		complaints += fprintf(stderr, "wrong on the corrected clock: %s\n", what);
}

#define WAITS(call)                                                                                \
	do {                                                                                       \
		int64_t start_ns = clock_now_ns();                                                 \
		check((call) && clock_now_ns() - start_ns >= SPAN_NS, #call);                      \
	} while (0)

static void try_waits(void)
{
	WAITS(nanosleep(&span, NULL) == 0);
	WAITS(usleep(SPAN_NS / NS_PER_US) == 0);
	WAITS(thrd_sleep(&span, NULL) == 0);
	WAITS(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, later(CLOCK_REALTIME), NULL) == 0);
	WAITS(syscall(SYS_nanosleep, &span, NULL) == 0);
	WAITS(poll(NULL, 0, SPAN_NS / NS_PER_MS) == 0);
	WAITS(select(0, NULL, NULL, NULL, &(struct timeval){0, SPAN_NS / NS_PER_US}) == 0);
	WAITS(epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, SPAN_NS / NS_PER_MS) == 0);
	WAITS(on_condition(CLOCK_REALTIME));
	WAITS(on_condition(CLOCK_MONOTONIC));
	WAITS(on_mutex());
	WAITS(on_semaphore());
	WAITS(on_futex(FUTEX_WAIT_PRIVATE, &span));
	WAITS(on_futex(FUTEX_WAIT_BITSET_PRIVATE, later(CLOCK_MONOTONIC)));
	WAITS(on_timerfd());
	WAITS(on_alarm_signal(true));
	WAITS(on_alarm_signal(false));
	WAITS(in_child());
}

static void try_readings(void)
{
	struct timespec real, by_call, by_c11;
	struct timeval of_day;

	timespec_get(&by_c11, TIME_UTC);
	gettimeofday(&of_day, NULL);
	syscall(SYS_clock_gettime, CLOCK_REALTIME, &by_call);
	time_t seconds[] = {time(NULL), by_c11.tv_sec, of_day.tv_sec, by_call.tv_sec,
			    clock_read_ns(CLOCK_REALTIME_COARSE) / NS_PER_S};

	real = timespec_of(strtoll(getenv("REAL_NS") ?: "", NULL, 10) + AHEAD_NS / 2);
	for (size_t i = 0; i < COUNT_OF(seconds); i++)
		check(seconds[i] > real.tv_sec, "a reading of the time of day");
}

static void *read_in_turn(void *latest)
{
	for (int i = 0; i < 50000; i++) {
		int64_t seen_ns = *(_Atomic int64_t *)latest, now_ns = clock_now_ns();

		check(now_ns >= seen_ns, "a reading after another thread's");
		*(_Atomic int64_t *)latest = now_ns;
	}
	return NULL;
}

/* Dozens of turns, each of which costs microseconds. */
static void try_cpu_time(void)
{
	int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID), now_ns = start_ns;

	for (int64_t before_ns = now_ns; now_ns < start_ns + SPAN_NS * 3; before_ns = now_ns) {
		now_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
		check(now_ns >= before_ns, "CPU time runs forwards");
	}
	now_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	check((clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < now_ns) == !!getenv("PACED"),
	      "CPU time leaves out pacing, and nothing else");
}

static int be_the_test(void)
{
	_Atomic int64_t latest_ns = 0;
	pthread_t other;

	try_readings();
	try_waits();
	try_cpu_time();
	pthread_create(&other, NULL, read_in_turn, &latest_ns);
	read_in_turn(&latest_ns);
	pthread_join(other, NULL);
	check(setpgid(0, 0) == 0, "setpgid");
	return complaints > 0;
}

static void leave_time_out(struct clock_page *page)
{
	struct lock lock;

	assert_true(lock_page(page, &lock));
	account_resume(page, clock_now_ns());
	lock_release(lock);
}

static void run_on(struct clock_settings settings)
{
	char *argv[] = {"test_clock", "be-the-test", NULL}, real[24];
	struct corrected_clock clock;
	struct error err;
	int status;

	snprintf(real, sizeof(real), "%lld", (long long)clock_read_ns(CLOCK_REALTIME));
	setenv("REAL_NS", real, 1);
	assert_int_equal(settings.paced ? setenv("PACED", "1", 1) : unsetenv("PACED"), 0);
	assert_int_equal(corrected_open(&clock, settings, &err), 0);
	clock.page->bases_ns[CLOCK_REALTIME] += AHEAD_NS;
	clock.page->bases_ns[CLOCK_REALTIME_COARSE] += AHEAD_NS;
	pid_t child = fork();

	if (child == 0)
		_exit(execve("/proc/self/exe", argv, corrected_hand_on(&clock, "exe", environ)));
	for (bool counts = false; waitpid(child, &status, WNOHANG) == 0; counts = !counts) {
		clock_sleep_ns(NS_PER_MS / 2);
		if (counts)
			corrected_update(&clock);
		else
			leave_time_out(clock.page);
	}
	struct clock_report report = corrected_report(&clock);

	corrected_close(&clock);
	assert_int_equal(status, 0);
	assert_true(report.totals.was_read && !report.totals.interrupted && !report.bypass);
}

TEST(a_strict_clock_is_read_and_waited_on_in_every_way)
{
	run_on((struct clock_settings){.cpus = 2});
}

TEST(so_is_one_that_skips)
{
	run_on((struct clock_settings){.skips = true, .cpus = 2});
}

TEST(pacing_interrupts_no_wait)
{
	run_on((struct clock_settings){.paced = true, .cpus = 2});
}

int main(int argc, char **argv __attribute__((unused)))
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_strict_clock_is_read_and_waited_on_in_every_way),
		cmocka_unit_test(so_is_one_that_skips),
		cmocka_unit_test(pacing_interrupts_no_wait),
	};

	return argc > 1 ? be_the_test() : cmocka_run_group_tests(tests, NULL, NULL);
}
