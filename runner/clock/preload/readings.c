/* The ways to ask for the time. */
#include "clock/preload/library.h"

#include <dlfcn.h>
#include <sys/time.h>

static int ask_kernel(clockid_t clock, struct timespec *time)
{
	long result = KERNEL(clock_gettime, clock, time);

	if (result < 0)
		errno = (int)-result;
	return result < 0 ? -1 : 0;
}

/* Until the constructor has run, since an allocator may read the clock while dlsym calls it. */
static int (*read_clock)(clockid_t, struct timespec *) = ask_kernel;
static int (*read_monotonic)(clockid_t, struct timespec *) = ask_kernel;

void readings_start(void)
{
	void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
	void *direct = vdso ? dlsym(vdso, "__vdso_clock_gettime") : NULL;

	read_clock = NEXT(clock_gettime);
	read_monotonic = direct ? (__typeof__(read_monotonic))direct : read_clock;
	if (!direct)
		dlerror();
}

static inline int64_t now_ns(struct timespec *real)
{
	struct clock_page *shared = atomic_load_explicit(&page, memory_order_relaxed);

	read_monotonic(CLOCK_MONOTONIC, real);
	int64_t ns = real->tv_sec * NS_PER_S + real->tv_nsec - shared->offset_ns;

	if (__builtin_expect(ns - shared->latest_ns < CLOCK_GAP_NS, true))
		ns = account_publish(shared, ns);
	else
		ns = library_update(0);
	if (__builtin_expect(ns >= timers_due_ns, false))
		timers_fire(ns);
	return ns;
}

int64_t reading_real_ns(void)
{
	struct timespec real;

	read_monotonic(CLOCK_MONOTONIC, &real);
	return real.tv_sec * NS_PER_S + real.tv_nsec;
}

int64_t reading_now_ns(void)
{
	struct timespec real;

	return now_ns(&real);
}

static inline struct timespec read_corrected(clockid_t clock)
{
	struct timespec real;
	uint64_t ns = now_ns(&real) + page->bases_ns[clock];

	if (!page->totals.was_read)
		page->totals.was_read = true;
	return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

WRAPPER int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (!is_corrected(clock))
		return page && page->settings.paced ? cpu_time_read(clock, time, read_clock)
						    : read_clock(clock, time);
	*time = read_corrected(clock);
	return 0;
}

/* By another name in C, since the prototype differs between versions of glibc. */
WRAPPER int time_of_day(struct timeval *time, void *zone) __asm__("gettimeofday");
WRAPPER int time_of_day(struct timeval *time, void *zone)
{
	if (zone || !attached())
		KERNEL(gettimeofday, time, zone);
	if (time && page) {
		struct timespec now = read_corrected(CLOCK_REALTIME);

		*time = (struct timeval){now.tv_sec, now.tv_nsec / NS_PER_US};
	}
	return 0;
}

WRAPPER time_t time(time_t *seconds)
{
	struct timespec now = {0};

	clock_gettime(CLOCK_REALTIME, &now);
	if (seconds)
		*seconds = now.tv_sec;
	return now.tv_sec;
}

WRAPPER clock_t clock(void)
{
	struct timespec used;

	if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) < 0)
		return (clock_t)-1;
	return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (NS_PER_S / CLOCKS_PER_SEC);
}

WRAPPER int timespec_get(struct timespec *time, int base)
{
	if (base != TIME_UTC)
		return NEXT(timespec_get)(time, base);
	return clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}
