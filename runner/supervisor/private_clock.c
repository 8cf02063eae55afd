#include "supervisor/private_clock.h"

#include "base/clock.h"
#include "supervisor/trace.h"

#include <linux/futex.h>
#include <math.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The most CPU time that being traced adds to a system call. */
#define CALL_COST_NS (20 * NS_PER_US)

enum {
	FEW_READS = 8
};

struct private_clock {
	struct tracer tracer; /* first, so that either stands for the other */
	int64_t padding_ns;
	clockid_t cpu_clock;
	int64_t start_ns, start_cpu_ns; /* at exec; 0 before */
	int64_t idle_ns;                /* the time asleep, and the padding */
	unsigned reads;
	long spare_switches; /* its voluntary ones that were no stop of the trace */

	/* At the start of the sleep that it is in. */
	int64_t sleep_ns, deadline_ns;
	struct task_times times;
};

/* How far the private clock is behind the real one. */
static int64_t lag_ns(const struct private_clock *clock)
{
	int64_t cpu_ns = clock_read_ns(clock->cpu_clock) - clock->start_cpu_ns;

	return clock_now_ns() - clock->start_ns - cpu_ns - clock->idle_ns;
}

/* Where a call has the time of day at which it is to return, or 0. */
static uint64_t deadline_address(const struct traced_call *call)
{
	if (call->number == SYS_clock_nanosleep && (call->arguments[1] & TIMER_ABSTIME))
		return call->arguments[2];
	if (call->number == SYS_futex && (call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
		return call->arguments[3];
	return 0;
}

/* Turns a sleep until a time into one for a span, which a wait before it starts cannot shorten. */
static void make_relative(struct private_clock *clock, const struct traced_call *call)
{
	uint64_t flags = call->arguments[1];
	clockid_t which = (clockid_t)call->arguments[0];

	if (call->number == SYS_futex) {
		which = flags & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
		flags = (flags & FUTEX_PRIVATE_FLAG) | FUTEX_WAIT;
	} else {
		flags &= ~(uint64_t)TIMER_ABSTIME;
	}
	clock->deadline_ns = trace_read_time(call->thread, deadline_address(call));
	int64_t left_ns = clock->deadline_ns - (clock_read_ns(which) - lag_ns(clock));

	trace_write_time(call->thread, deadline_address(call), MAX(left_ns, 0));
	clock->tracer.released |= !trace_set_flags(call->thread, flags);
}

/* Whether it has blocked since the last time that this was asked. */
static bool has_blocked(struct private_clock *clock)
{
	long before = clock->spare_switches;

	clock->spare_switches = clock->tracer.usage.ru_nvcsw - clock->tracer.stops;
	return clock->spare_switches > before;
}

static void enter_call(struct tracer *tracer, const struct traced_call *call)
{
	struct private_clock *clock = (struct private_clock *)tracer;
	bool blocked = has_blocked(clock);

	if (!clock->start_ns) {
		if (call->number == SYS_execve &&
		    !clock_getcpuclockid(call->thread, &clock->cpu_clock)) {
			clock->start_cpu_ns = clock_read_ns(clock->cpu_clock);
			clock->start_ns = clock_now_ns();
			tracer->calls = 0;
		}
		return;
	}
	tracer->released |= blocked || call->sets_timer || tracer->several_tasks;
	if (tracer->released || !call_awaits_time(call->number, call->arguments))
		return;
	tracer->times_itself = true;
	task_read_times(call->thread, &clock->times);
	if (deadline_address(call))
		make_relative(clock, call);
	clock->sleep_ns = clock_now_ns();
}

static void end_sleep(struct private_clock *clock, const struct traced_call *call)
{
	struct task_times own, its;
	int64_t slept_ns = clock_now_ns() - clock->sleep_ns;

	clock->tracer.released |=
		!task_read_times(getpid(), &own) || !task_read_times(call->thread, &its);
	if (has_blocked(clock) && !clock->tracer.released)
		clock->idle_ns += MAX(slept_ns - (own.delay_ns - clock->tracer.own_times.delay_ns) -
					      (its.delay_ns - clock->times.delay_ns) -
					      (its.run_ns - clock->times.run_ns),
				      0);
	if (deadline_address(call)) {
		trace_write_time(call->thread, deadline_address(call), clock->deadline_ns);
		trace_set_flags(call->thread, call->arguments[1]);
	}
	clock->tracer.times_itself = false;
}

static void leave_call(struct tracer *tracer, const struct traced_call *call)
{
	struct private_clock *clock = (struct private_clock *)tracer;

	if (tracer->times_itself) {
		end_sleep(clock, call);
	} else if (clock->start_ns && call->reads_in_a_row) {
		clock->reads++;
		clock->idle_ns += clock->padding_ns;
		trace_set_answer(call, clock_read_ns(trace_clock(call)) - lag_ns(clock));
	}
}

static double cpu_s_of(const struct private_clock *clock)
{
	const struct rusage *usage = &clock->tracer.usage;

	return seconds_of(timeval_ns(usage->ru_utime) + timeval_ns(usage->ru_stime) -
			  clock->start_cpu_ns);
}

/* The run's length on its private clock, or NAN. */
static double run_once(struct private_clock *clock, const struct child_streams *streams,
		       const struct program *program, int64_t padding_ns)
{
	*clock = (struct private_clock){.tracer = {.enter = enter_call, .leave = leave_call},
					.padding_ns = padding_ns};
	if (!trace_run(&clock->tracer, streams, program) || !clock->start_ns ||
	    clock->tracer.released || clock->tracer.several_tasks)
		return NAN;
	return cpu_s_of(clock) + seconds_of(clock->idle_ns);
}

void private_clock_run(const struct child_streams *streams, const struct program *program,
		       int64_t padding_ns, struct launch_report *report)
{
	struct launch *launch = &report->launch;
	int64_t read_ns = padding_ns + CALL_COST_NS;
	struct private_clock clock, slower;

	report->start_ns = clock_now_ns();
	launch->private_s = run_once(&clock, streams, program, padding_ns);
	launch->wall_s = seconds_of(clock_now_ns() - report->start_ns);
	launch->cpu_s = cpu_s_of(&clock);
	report->status = clock.tracer.status;
	if (isnan(launch->private_s))
		return;
	double reading_s = seconds_of(clock.reads * read_ns);

	/* Readings lengthen a program that counts them, but not one that waits for their answer. A
	 * run with dearer readings tells which, since the length is convex in their cost. */
	if (clock.reads > FEW_READS) {
		double added_s = run_once(&slower, streams, program, padding_ns + 2 * read_ns) -
				 launch->private_s;

		reading_s = fmin(reading_s, fabs(added_s) / 2 + seconds_of(read_ns));
	}
	launch->tracing_s =
		fmin(reading_s + seconds_of((clock.tracer.calls - clock.reads) * CALL_COST_NS),
		     launch->private_s);
}
