#include "base/brief_io.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/time.h>
#include <unistd.h>

enum {
	LIMIT_US = 5000
};

static void only_interrupt(int number)
{
	(void)number;
}

/* A ready descriptor can still block: another program may get there first, or only a part may
 * fit. So a timer interrupts the call. It repeats, in case it first fires before the call. */
static bool begin(int fd, short event, struct sigaction *saved)
{
	const struct timeval limit = {.tv_usec = LIMIT_US};

	if (poll(&(struct pollfd){.fd = fd, .events = event}, 1, 0) <= 0) {
		errno = EAGAIN;
		return false;
	}
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = only_interrupt}, saved);
	setitimer(ITIMER_REAL, &(struct itimerval){limit, limit}, NULL);
	return true;
}

static ssize_t end(ssize_t moved, const struct sigaction *saved)
{
	int cause = errno == EINTR ? EAGAIN : errno;

	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	sigaction(SIGALRM, saved, NULL);
	errno = cause;
	return moved;
}

ssize_t fd_read_briefly(int fd, void *bytes, size_t length)
{
	struct sigaction saved;

	return begin(fd, POLLIN, &saved) ? end(read(fd, bytes, length), &saved) : -1;
}

ssize_t fd_write_briefly(int fd, const void *bytes, size_t length)
{
	struct sigaction saved;

	return begin(fd, POLLOUT, &saved) ? end(write(fd, bytes, length), &saved) : -1;
}
