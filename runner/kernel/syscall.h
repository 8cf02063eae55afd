/* System calls that pass by the C library. The corrected clock must not reach a wrapper, its own
 * or a sanitizer's, nor touch errno, and it runs in signal handlers. */
#ifndef KERNEL_SYSCALL_H
#define KERNEL_SYSCALL_H

#include <stdint.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

/* Returns minus errno on a failure. */
long kernel_call(long number, long a, long b, long c, long d, long e, long f);
#define KERNEL(...) KERNEL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_PADDED(number, a, b, c, d, e, f, ...)                                               \
	kernel_call(SYS_##number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* -1 for a clock that does not exist, such as that of a thread that has ended. */
int64_t kernel_clock_ns(clockid_t clock);
/* The CPU clock of a thread of this process. */
clockid_t kernel_thread_clock(pid_t thread);
/* The calling thread's voluntary switches. */
long kernel_sleeps(void);

#endif
