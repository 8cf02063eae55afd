/* Readings and waits made through syscall(), as Rust and the C++ libraries make them. */
#include "clock/preload/library.h"

#include <linux/futex.h>
#include <stdarg.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): the arguments are words */

static long pass_on(long number, const long *a)
{
	long result = kernel_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);

	if ((unsigned long)result < -4095UL)
		return result;
	errno = (int)-result;
	return -1;
}

static long wait_on_futex(long *arguments)
{
	const struct timespec *time = (const struct timespec *)arguments[3];
	int operation = (int)arguments[1], command = operation & FUTEX_CMD_MASK;
	long result;

	if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || !time_is_valid(time))
		return pass_on(SYS_futex, arguments);
	clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
	struct deadline deadline =
		command == FUTEX_WAIT ? deadline_after(time_ns(time)) : deadline_at(clock, time);

	do {
		arguments[3] = (long)deadline_arm(&deadline);
		result = pass_on(SYS_futex, arguments);
	} while (deadline_goes_on(&deadline, result < 0 && errno == ETIMEDOUT));
	return result;
}

WRAPPER long syscall(long number, ...)
{
	va_list list;
	long a[6];

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		a[i] = va_arg(list, long);
	va_end(list);
	switch (number) {
	case SYS_futex:
		return wait_on_futex(a);
	case SYS_clock_gettime:
		return a[1] ? clock_gettime((clockid_t)a[0], (void *)a[1]) : pass_on(number, a);
	case SYS_gettimeofday:
		return a[0] ? gettimeofday((void *)a[0], (void *)a[1]) : pass_on(number, a);
	case SYS_nanosleep:
		return nanosleep((void *)a[0], (void *)a[1]);
	case SYS_clock_nanosleep:
		a[5] = clock_nanosleep((clockid_t)a[0], (int)a[1], (void *)a[2], (void *)a[3]);
		errno = a[5] ? (int)a[5] : errno;
		return a[5] ? -1 : 0;
	default:
		return pass_on(number, a);
	}
}

/* NOLINTEND(performance-no-int-to-ptr) */
