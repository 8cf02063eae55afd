/* The ways to ask for the time. */
#include "clock/preload/library.h"

#include <sys/time.h>

#define CALLER __builtin_return_address(0)

static int ask_kernel(clockid_t clock, struct timespec *time)
{
	long result = KERNEL(clock_gettime, clock, time);

	if (result < 0)
		errno = (int)-result;
	return result < 0 ? -1 : 0;
}

/* Until the constructor has run, since an allocator may read the clock while dlsym calls it. */
static int (*read_clock)(clockid_t, struct timespec *) = ask_kernel;
/* The clocks, as bits, whose readings need nothing but the offset. */
static unsigned plain_clocks;
static PER_THREAD int64_t last_real_ns;

void readings_start(void)
{
	read_clock = NEXT(clock_gettime);
}

static inline int64_t read_real_ns(void)
{
	struct timespec real;

	read_clock(CLOCK_MONOTONIC, &real);
	return real.tv_sec * NS_PER_S + real.tv_nsec;
}

int64_t reading_real_ns(void)
{
	return read_real_ns();
}

int64_t reading_base_ns(clockid_t clock)
{
	for (int64_t before_ns = read_real_ns(), tries = 1; clock != CLOCK_MONOTONIC; tries++) {
		int64_t other_ns = kernel_clock_ns(clock), after_ns = read_real_ns();

		if (after_ns - before_ns < CLOCK_GAP_NS * tries)
			return other_ns - before_ns;
		before_ns = after_ns;
	}
	return 0;
}

bool reading_extend_lease(int64_t real_ns, int64_t offset_ns)
{
	int64_t lease_ns = page->lease_ns;

	while (lease_ns && lease_ns < real_ns &&
	       !atomic_compare_exchange_weak(&page->lease_ns, &lease_ns, real_ns + CLOCK_LEASE_NS))
		;
	return lease_ns && offset_ns == page->offset_ns;
}

static int64_t finish_reading(int64_t real_ns, int64_t offset_ns, int64_t gap_ns)
{
	int64_t now_ns = MAX(real_ns - offset_ns, page->latest_ns);

	/* Only a thread's own look shows a delay that the hypervisor made. */
	if (!clock_corrects(page) && !(page->settings.records && gap_ns >= CLOCK_LOOK_NS) &&
	    now_ns < page->timers_due_ns)
		return now_ns;
	if (gap_ns < CLOCK_GAP_NS && now_ns < page->timers_due_ns &&
	    reading_extend_lease(real_ns, offset_ns))
		return now_ns;
	now_ns = library_update(FAR_NS);
	last_real_ns = read_real_ns();
	return now_ns;
}

/* A thread that read the clock a moment ago has been neither delayed nor asleep since. */
static inline int64_t read_now_ns(void)
{
	const struct clock_page *shared = page;
	int64_t offset_ns = shared->offset_ns, real_ns = read_real_ns();
	int64_t gap_ns = real_ns - last_real_ns;

	last_real_ns = real_ns;
	if (__builtin_expect(gap_ns < CLOCK_GAP_NS && real_ns <= shared->lease_ns &&
				     offset_ns == shared->offset_ns,
			     true)) {
		int64_t latest_ns = shared->latest_ns;

		return MAX(real_ns - offset_ns, latest_ns);
	}
	return finish_reading(real_ns, offset_ns, gap_ns);
}

int64_t reading_now_ns(void)
{
	return read_now_ns();
}

/* The second is nearly always that of the last reading, which saves waiting for a division. */
static inline int give(clockid_t clock, int64_t now_ns, struct timespec *time)
{
	static PER_THREAD uint64_t last_second;
	uint64_t ns = now_ns + page->bases_ns[clock], second = last_second;

	if (__builtin_expect(ns - second * NS_PER_S >= NS_PER_S, false))
		last_second = second = ns / NS_PER_S;
	*time = (struct timespec){(time_t)second, (long)(ns - second * NS_PER_S)};
	return 0;
}

/* The update comes second, since a thread is often preempted in one: so the recording has the time
 * that the test was shown. But what went before the test's first reading is no part of it. */
static int take_real(clockid_t clock, struct timespec *time, const void *caller)
{
	if (!page->first_event_ns)
		reading_now_ns();
	int result = read_clock(clock, time);
	int64_t real_ns = read_real_ns(), gap_ns = real_ns - last_real_ns;

	last_real_ns = real_ns;
	events_read(real_ns, caller);
	finish_reading(real_ns, 0, gap_ns);
	return result;
}

int reading_take(clockid_t clock, struct timespec *time, const void *caller)
{
	if (!is_corrected(clock)) {
		int result = read_clock(clock, time);

		if (result == 0 && page && page->settings.paced)
			cpu_time_correct(clock, time);
		return result;
	}
	if (!page->totals.was_read)
		page->totals.was_read = true;
	if (page->settings.kind == KIND_CORRECTED)
		plain_clocks |= 1U << clock;
	return clock_departs(page) ? give(clock, events_read(reading_now_ns(), caller), time)
				   : take_real(clock, time, caller);
}

WRAPPER int clock_gettime(clockid_t clock, struct timespec *time)
{
	if ((unsigned)clock <= CLOCK_TAI && plain_clocks >> clock & 1)
		return give(clock, read_now_ns(), time);
	return reading_take(clock, time, CALLER);
}

WRAP(int, gettimeofday, struct timeval *time, void *zone)
{
	struct timespec now = {0};

	if (zone || !time)
		KERNEL(gettimeofday, NULL, zone);
	if (time) {
		reading_take(CLOCK_REALTIME, &now, CALLER);
		*time = (struct timeval){now.tv_sec, now.tv_nsec / NS_PER_US};
	}
	return 0;
}

WRAPPER time_t time(time_t *seconds)
{
	struct timespec now = {0};

	reading_take(CLOCK_REALTIME_COARSE, &now, CALLER);
	if (seconds)
		*seconds = now.tv_sec;
	return now.tv_sec;
}

WRAPPER int timespec_get(struct timespec *time, int base)
{
	if (base != TIME_UTC)
		return NEXT(timespec_get)(time, base);
	return reading_take(CLOCK_REALTIME, time, CALLER) == 0 ? base : 0;
}
