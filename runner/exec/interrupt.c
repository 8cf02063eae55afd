#include "exec/interrupt.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
/* Caught rather than ignored, because exec resets a handler and keeps SIG_IGN. */
static const int harmless[] = {SIGPIPE, SIGXFSZ, SIGALRM};

static volatile sig_atomic_t requested_by;
static int request_fd = -1;
static bool under_nohup;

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

static void handle(const int *numbers, size_t count, void (*handler)(int))
{
	struct sigaction action = {.sa_handler = handler};

	for (size_t i = 0; i < count; i++)
		sigaction(numbers[i], &action, NULL);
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
	handle(stopping, COUNT_OF(stopping), on_stop);
	handle(harmless, COUNT_OF(harmless), on_harmless);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void interrupt_uninstall(void)
{
	handle(stopping, COUNT_OF(stopping), SIG_DFL);
	handle(harmless, COUNT_OF(harmless), SIG_DFL);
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

void interrupt_wake_at(int64_t deadline_ns)
{
	if (deadline_ns == NO_DEADLINE) {
		alarm(0);
		return;
	}
	int64_t left_s = (deadline_ns - clock_now_ns()) / NS_PER_S;

	alarm((unsigned)MIN(MAX(left_s, 0), INT32_MAX - 1) + 1);
}
