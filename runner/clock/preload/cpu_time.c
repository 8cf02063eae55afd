/* A paced thread spins while it is held, and the corrected clock stands still. So must its clocks
 * of CPU time, or a program that works for so much CPU time would do less. */
#include "clock/preload/library.h"

struct cpu_clock {
	_Atomic int64_t excused_ns;
	_Atomic int64_t latest_ns; /* no reading is earlier */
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
	const struct clock_task *self = library_known_self();

	if (id == CLOCK_THREAD_CPUTIME_ID || (self && id == kernel_thread_clock(self->thread)))
		return &of_thread;
	return id == CLOCK_PROCESS_CPUTIME_ID ? &of_process : NULL;
}

int cpu_time_read(clockid_t id, struct timespec *time, int (*read)(clockid_t, struct timespec *))
{
	struct cpu_clock *own = find_clock(id);
	int result = read(id, time);

	if (result < 0 || !own)
		return result;
	int64_t ns = time_ns(time) - own->excused_ns, latest_ns = own->latest_ns;

	while (latest_ns < ns && !atomic_compare_exchange_weak(&own->latest_ns, &latest_ns, ns))
		;
	*time = timespec_of(MAX(ns, latest_ns));
	return 0;
}
