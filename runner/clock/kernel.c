#include "clock/kernel.h"

#include "base/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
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

static char *put_text(char *at, const char *text)
{
	while ((*at = *text++))
		at++;
	return at;
}

static char *put_number(char *at, unsigned number)
{
	char digits[12] = {0}, *first = digits + sizeof(digits) - 1;

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	return put_text(at, first);
}

/* Reads the start of one of a thread's files in /proc into zeroed memory. */
static void peek(pid_t thread, const char *name, char *text, size_t size)
{
	char path[64], *at = put_number(put_text(path, "/proc/"), thread);

	put_text(put_number(put_text(at, "/task/"), thread), name);
	long fd = KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		KERNEL(read, fd, text, size - 1);
		KERNEL(close, fd);
	}
}

bool task_read_times(pid_t thread, struct task_times *times)
{
	char text[96] = {0};
	int64_t fields[3] = {0};
	size_t field = 0;

	peek(thread, "/schedstat", text, sizeof(text));
	for (const char *at = text; *at && field < 3; at++) {
		if (*at >= '0')
			fields[field] = fields[field] * 10 + (*at - '0');
		else
			field++;
	}
	*times = (struct task_times){fields[0], fields[1]};
	/* A kernel that keeps no record shows no time slices either. */
	return fields[2] > 0;
}

char task_state(pid_t thread)
{
	char text[64] = {0}, state = '\0';

	peek(thread, "/stat", text, sizeof(text));
	for (const char *at = text; *at; at++)
		if (at[0] == ')' && at[1])
			state = at[2];
	return state;
}
