/* A paced thread spins while it is held, and the corrected clock stands still. So must its clocks
 * of CPU time, or a program that works for so much CPU time would do less. */
#include "clock/preload/library.h"

#include <sys/resource.h>
#include <sys/times.h>
#include <unistd.h>

struct cpu_clock {
	_Atomic int64_t excused_ns;
	_Atomic int64_t latest_ns, user_ns, system_ns; /* no reading is earlier */
};

static struct cpu_clock of_process;
static PER_THREAD struct cpu_clock of_thread;

/* After a fork the kernel's clocks start at 0 too. */
void cpu_time_start_thread(void)
{
	of_thread = (struct cpu_clock){0};
	if (KERNEL(gettid) == KERNEL(getpid))
		of_process = (struct cpu_clock){0};
}

void cpu_time_excuse(int64_t run_ns)
{
	of_thread.excused_ns += run_ns;
	of_process.excused_ns += run_ns;
}

static struct cpu_clock *find_clock(clockid_t id)
{
	if (id == CLOCK_THREAD_CPUTIME_ID ||
	    (id < 0 && id == kernel_thread_clock((pid_t)KERNEL(gettid))))
		return &of_thread;
	return id == CLOCK_PROCESS_CPUTIME_ID ? &of_process : NULL;
}

void cpu_time_correct(clockid_t id, struct timespec *time)
{
	struct cpu_clock *own = find_clock(id);

	if (own)
		*time = timespec_of(raise_to(&own->latest_ns, time_ns(time) - own->excused_ns));
}

WRAPPER clock_t clock(void)
{
	struct timespec used;

	if (reading_take(CLOCK_PROCESS_CPUTIME_ID, &used, NULL) < 0)
		return (clock_t)-1;
	return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (NS_PER_S / CLOCKS_PER_SEC);
}

static struct timeval timeval_of(int64_t ns)
{
	return (struct timeval){ns / NS_PER_S, ns % NS_PER_S / NS_PER_US};
}

/* Both parts lose the same share. */
WRAP(int, getrusage, int who, struct rusage *usage)
{
	struct cpu_clock *own = who == RUSAGE_SELF ? &of_process : &of_thread;
	int result = NEXT_WRAPPED(getrusage)(who, usage);

	if (result < 0 || who == RUSAGE_CHILDREN || !own->excused_ns)
		return result;
	int64_t user_ns = timeval_ns(usage->ru_utime), system_ns = timeval_ns(usage->ru_stime);
	double kept =
		1 - (double)own->excused_ns / (double)MAX(user_ns + system_ns, own->excused_ns);

	usage->ru_utime = timeval_of(raise_to(&own->user_ns, (int64_t)((double)user_ns * kept)));
	usage->ru_stime =
		timeval_of(raise_to(&own->system_ns, (int64_t)((double)system_ns * kept)));
	return 0;
}

/* Its result is a reading too, from an origin of its own. */
WRAPPER clock_t times(struct tms *used)
{
	clock_t ticks = NEXT(times)(used);
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	static _Atomic clock_t origin;
	struct timespec now;
	struct rusage usage;

	if (ticks == (clock_t)-1 || !attached())
		return ticks;
	reading_take(CLOCK_MONOTONIC, &now, __builtin_return_address(0));
	if (used && of_process.excused_ns && wrap_getrusage(RUSAGE_SELF, &usage) == 0) {
		used->tms_utime = timeval_ns(usage.ru_utime) / tick_ns;
		used->tms_stime = timeval_ns(usage.ru_stime) / tick_ns;
	}
	if (!origin)
		origin = ticks - reading_real_ns() / tick_ns;
	return clock_departs(page) ? origin + time_ns(&now) / tick_ns : ticks;
}
