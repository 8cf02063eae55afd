#include "exec/interrupt.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
/* Caught rather than ignored, because exec resets a handler and keeps SIG_IGN. */
static const int harmless[] = {SIGPIPE, SIGXFSZ};
static const int ticking[] = {SIGALRM, SIGPROF};

enum {
	TICK_US = 50000,
	TICKS_OF_GRACE = 20,
};

static volatile sig_atomic_t requested_by;
static int request_fd = -1;
static bool under_nohup;
static const volatile int64_t *volatile current_deadline_ns;
static volatile sig_atomic_t late_ticks;
static bool counts_cpu_time;

static void on_stop(int number)
{
	int saved = errno;

	if (number == SIGHUP && under_nohup)
		return;
	if (!requested_by)
		requested_by = number;
	eventfd_write(request_fd, 1);
	errno = saved;
}

static void on_harmless(int number)
{
	(void)number;
}

static void on_tick(int number)
{
	(void)number;
	if (!current_deadline_ns || (!requested_by && clock_now_ns() < *current_deadline_ns))
		late_ticks = 0;
	else if (++late_ticks > TICKS_OF_GRACE)
		_exit(STATUS_OVERRAN);
}

static void handle(const int *numbers, size_t count, void (*handler)(int))
{
	for (size_t i = 0; i < count; i++) {
		struct sigaction action = {.sa_handler = handler,
					   .sa_flags = numbers[i] == SIGPROF ? SA_RESTART : 0};

		sigaction(numbers[i], &action, NULL);
	}
}

/* glibc's sigaction refuses to touch them. The kernel's struct starts with the handler. */
void interrupt_restore_reserved(void)
{
	static const uintptr_t default_action[5];

	for (int number = SIGSYS + 1; number < SIGRTMIN; number++) {
		uintptr_t action[5] = {0};

		syscall(SYS_rt_sigaction, number, NULL, action, sizeof(uint64_t));
		if (action[0] == (uintptr_t)SIG_IGN)
			syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
	}
}

void interrupt_install(void)
{
	sigset_t none;

	fd_close(&request_fd);
	request_fd = eventfd(requested_by != 0, EFD_CLOEXEC | EFD_NONBLOCK);
	for (int number = 1; number <= SIGSYS; number++) {
		struct sigaction inherited;

		if (sigaction(number, NULL, &inherited) < 0 || inherited.sa_handler != SIG_IGN)
			continue;
		under_nohup |= number == SIGHUP;
		handle(&number, 1, SIG_DFL);
	}
	interrupt_restore_reserved();
	handle(stopping, COUNT_OF(stopping), on_stop);
	handle(harmless, COUNT_OF(harmless), on_harmless);
	handle(ticking, COUNT_OF(ticking), on_tick);
	counts_cpu_time = false; /* a forked process has no timers */
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void interrupt_uninstall(void)
{
	handle(stopping, COUNT_OF(stopping), SIG_DFL);
	handle(harmless, COUNT_OF(harmless), SIG_DFL);
	handle(ticking, COUNT_OF(ticking), SIG_DFL);
	fd_close(&request_fd);
	requested_by = 0;
}

bool interrupt_requested(void)
{
	return requested_by != 0;
}

int interrupt_signal(void)
{
	return requested_by;
}

int interrupt_fd(void)
{
	return request_fd;
}

static void set_timer(int which, suseconds_t period_us)
{
	setitimer(which, &(struct itimerval){{0, period_us}, {0, period_us}}, NULL);
}

void interrupt_tick(bool on)
{
	if (request_fd >= 0)
		set_timer(ITIMER_REAL, on ? TICK_US : 0);
}

/* CPU time, so that a process that sleeps beside a measured command is not woken, and one that is
 * starved is not blamed. */
void interrupt_watch(const int64_t *deadline_ns)
{
	if (!counts_cpu_time && request_fd >= 0) {
		set_timer(ITIMER_PROF, TICK_US);
		counts_cpu_time = true;
	}
	late_ticks = 0;
	current_deadline_ns = deadline_ns;
}
