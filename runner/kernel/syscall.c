#include "kernel/syscall.h"

#include "base/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/resource.h>

long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
#elif defined(__aarch64__)
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
			 x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e,
			 x5 __asm__("x5") = f;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
#else
	static long (*call)(long, ...);
	int before = errno;

	if (!call)
		call = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	long result = call(number, a, b, c, d, e, f);

	result = result == -1 ? -errno : result;
	errno = before;
	return result;
#endif
}

int64_t kernel_clock_ns(clockid_t clock)
{
	struct timespec now = {0};

	return KERNEL(clock_gettime, clock, &now) < 0 ? -1 : now.tv_sec * NS_PER_S + now.tv_nsec;
}

clockid_t kernel_thread_clock(pid_t thread)
{
	return (clockid_t)(~(unsigned)thread << 3 | 6); /* the kernel's MAKE_THREAD_CPUCLOCK */
}

long kernel_sleeps(void)
{
	struct rusage usage = {0};

	KERNEL(getrusage, RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}
