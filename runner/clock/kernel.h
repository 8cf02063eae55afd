/* System calls that pass by the C library. The clock's own code must not reach a wrapper, its own
 * or a sanitizer's, nor touch errno, and it runs in signal handlers. */
#ifndef CLOCK_KERNEL_H
#define CLOCK_KERNEL_H

#include "clock/page.h"

#include <sys/syscall.h>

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

/* The kernel's record of a thread, which may be a zombie; false when there is none. It lacks a
 * wait that is still going on, and up to a tick of the time of a thread that is running. */
bool task_read_times(pid_t thread, struct task_times *times);
/* R for running or waiting to run, S for asleep, and so on; 0 when it is gone. */
char task_state(pid_t thread);

#endif
