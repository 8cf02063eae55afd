/* For LD_PRELOAD: plays a PMU with the kernel's software events. Cycles and instructions are
 * counted by task-clock and every other hardware event by minor-faults. FAKE_PMU adds a fault:
 *
 *     errno=N      perf_event_open fails with N
 *     multiplexed  a count ran for half of its time
 *     short        a read lacks its last word
 *     zero         every count is 0
 *     hybrid=N     of the PMUs that `config` can name, only that of type N counts
 *     no-perf      the kernel lacks perf, and its sysctl
 *     no-libpfm    libpfm4 is not installed
 *
 * The file that FAKE_PMU_LOG names gets a byte for each read of a single event that has run.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *fault(void)
{
	const char *name = getenv("FAKE_PMU");

	return name ? name : "";
}

long syscall(long number, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr attr;
	long more[5];
	va_list args;

	va_start(args, number);

	void *first = va_arg(args, void *);

	for (int i = 0; i < 5; i++)
		more[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_perf_event_open) {
		if (strncmp(fault(), "errno=", 6) == 0) {
			errno = (int)strtol(fault() + 6, NULL, 10);
			return -1;
		}
		if (strcmp(fault(), "no-perf") == 0) {
			errno = ENOSYS;
			return -1;
		}
		attr = *(struct perf_event_attr *)first;
		if (strncmp(fault(), "hybrid=", 7) == 0)
			attr.disabled |= attr.config >> 32 != strtoul(fault() + 7, NULL, 10);
		if (attr.type != PERF_TYPE_SOFTWARE) {
			bool always_rises = attr.type == PERF_TYPE_HARDWARE &&
					    (uint32_t)attr.config <= PERF_COUNT_HW_INSTRUCTIONS;

			attr.type = PERF_TYPE_SOFTWARE;
			attr.config = always_rises ? PERF_COUNT_SW_TASK_CLOCK
						   : PERF_COUNT_SW_PAGE_FAULTS_MIN;
		}
		first = &attr;
	}
	return real(number, first, more[0], more[1], more[2], more[3], more[4]);
}

int access(const char *path, int mode)
{
	bool hidden = strcmp(fault(), "no-perf") == 0 && strstr(path, "perf_event_paranoid");

	return faccessat(AT_FDCWD, hidden ? "" : path, mode, 0);
}

void *dlopen(const char *name, int flags)
{
	void *(*real)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");
	bool hidden = strcmp(fault(), "no-libpfm") == 0 && name && strstr(name, "libpfm");

	return hidden ? NULL : real(name, flags);
}

static void log_read(void)
{
	const char *path = getenv("FAKE_PMU_LOG");
	FILE *log = path ? fopen(path, "ae") : NULL;

	if (log) {
		fputc('.', log);
		fclose(log);
	}
}

/* A single event gives its count and two times; a group gives its size, two times and counts. */
ssize_t read(int fd, void *bytes, size_t size)
{
	ssize_t length = readv(fd, &(struct iovec){bytes, size}, 1);
	uint64_t *words = bytes, id;
	int saved = errno;

	if (length >= 24 && *fault() && ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0) {
		if (length == 24 && words[2])
			log_read();
		if (strcmp(fault(), "multiplexed") == 0)
			words[2] = words[1] / 2;
		if (strcmp(fault(), "zero") == 0)
			memset(length == 24 ? words : words + 3, 0, length == 24 ? 8 : length - 24);
		if (strcmp(fault(), "short") == 0)
			length -= 8;
	}
	errno = saved;
	return length;
}
