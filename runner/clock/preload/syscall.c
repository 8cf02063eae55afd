/* Readings and waits made through syscall(), as Rust, libuv and the C++ libraries make them. */
#include "clock/preload/library.h"

#include <linux/futex.h>
#include <poll.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* The same everywhere, and newer than some C libraries. */
enum {
	CALL_IO_URING_SETUP = 425,
	CALL_FUTEX_WAITV = 449,
	OPERATION_LOCK_PI2 = 13,
};

/* NOLINTBEGIN(performance-no-int-to-ptr): the arguments are words */

/* Not through the next function: an allocator may call this one while dlsym calls it. */
static long pass_on(long number, const long *a)
{
	long result = kernel_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);

	if ((unsigned long)result < -4095UL)
		return result;
	errno = (int)-result;
	return -1;
}

/* Both calls have their time in the same place. `clock` is -1 for a span. */
static long wait_on_futexes(long number, long *arguments, clockid_t clock)
{
	const struct timespec *time = (const struct timespec *)arguments[3];
	int before = errno;
	long result;

	if (!time_is_valid(time) || (clock != -1 && !is_corrected(clock)))
		return pass_on(number, arguments);
	struct deadline deadline = clock < 0 ? deadline_after(time) : deadline_at(clock, time);

	do {
		arguments[3] = (long)deadline_arm(&deadline);
		errno = before;
		result = pass_on(number, arguments);
	} while (deadline_goes_on(&deadline, result < 0 && errno == ETIMEDOUT));
	return result;
}

static long use_futex(long *arguments)
{
	clockid_t clock = arguments[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;

	switch ((int)arguments[1] & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
		return wait_on_futexes(SYS_futex, arguments, -1);
	case FUTEX_LOCK_PI:
		return wait_on_futexes(SYS_futex, arguments, CLOCK_REALTIME);
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case OPERATION_LOCK_PI2:
		return wait_on_futexes(SYS_futex, arguments, clock);
	default:
		return pass_on(SYS_futex, arguments);
	}
}

/* The kernel's masks are shorter than the C library's, so only calls without one are taken. */
static long wait_for_descriptors(long number, const long *a)
{
	if (number == SYS_ppoll && !a[3])
		return ppoll((void *)a[0], a[1], (void *)a[2], NULL);
	if (number == SYS_epoll_pwait && !a[4])
		return epoll_wait((int)a[0], (void *)a[1], (int)a[2], (int)a[3]);
	return pass_on(number, a);
}

WRAPPER long syscall(long number, ...)
{
	va_list list;
	long a[6], result;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		a[i] = va_arg(list, long);
	va_end(list);
	if (!attached())
		return pass_on(number, a);
	switch (number) {
	case SYS_futex:
		return use_futex(a);
	case CALL_FUTEX_WAITV:
		return wait_on_futexes(number, a, (clockid_t)a[4]);
	case SYS_clock_gettime:
		return a[1] ? reading_take((clockid_t)a[0], (void *)a[1],
					   __builtin_return_address(0))
			    : pass_on(number, a);
	case SYS_gettimeofday:
		return a[0] ? gettimeofday((void *)a[0], (void *)a[1]) : pass_on(number, a);
	case SYS_nanosleep:
		return nanosleep((void *)a[0], (void *)a[1]);
	case SYS_clock_nanosleep:
		result = clock_nanosleep((clockid_t)a[0], (int)a[1], (void *)a[2], (void *)a[3]);
		errno = result ? (int)result : errno;
		return result ? -1 : 0;
	case SYS_ppoll:
	case SYS_epoll_pwait:
		return wait_for_descriptors(number, a);
	case SYS_timerfd_settime:
		return timerfd_settime((int)a[0], (int)a[1], (void *)a[2], (void *)a[3]);
	case SYS_statx:
		result = pass_on(number, a);
		if (result == 0)
			files_correct_statx((void *)a[4]);
		return result;
	case CALL_IO_URING_SETUP:
		page->uncovered |= UNCOVERED_IO_URING;
		return pass_on(number, a);
	default:
		return call_is_transfer(number) ? WITHOUT_TICKS(pass_on(number, a))
						: pass_on(number, a);
	}
}

/* NOLINTEND(performance-no-int-to-ptr) */
