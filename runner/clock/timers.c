#include "clock/timers.h"

#include "clock/lock.h"
#include "kernel/syscall.h"

#include <limits.h>
#include <sys/param.h>

void timers_find_next(struct clock_page *page)
{
	int64_t due_ns = FAR_NS;

	for (unsigned i = 0; i < page->timer_count; i++)
		if (page->timers[i].due_ns)
			due_ns = MIN(due_ns, page->timers[i].due_ns);
	page->timers_due_ns = due_ns;
}

/* As the kernel does it: a signal that is still pending is not sent again, and counts an overrun.
 * The first thread gets it if it can, or the sender would, on unblocking its own signals. */
static void send_signal(struct clock_timer *timer, int64_t expiries)
{
	pid_t thread = timer->thread ? timer->thread : timer->process;
	struct task_signals signals = task_read_signals(thread);
	uint64_t bit = UINT64_C(1) << (timer->signal - 1);
	bool is_pending = timer->period_ns && signals.pending & bit;
	siginfo_t info = {.si_signo = timer->signal, .si_code = SI_TIMER};

	timer->overrun = (int)MIN(is_pending ? timer->overrun + expiries : expiries - 1, INT_MAX);
	if (is_pending)
		return;
	info.si_overrun = timer->overrun;
	info.si_value = timer->value;
	if (timer->thread || !(signals.blocked & bit))
		KERNEL(rt_tgsigqueueinfo, timer->process, thread, timer->signal, &info);
	else
		KERNEL(rt_sigqueueinfo, timer->process, timer->signal, &info);
}

static bool is_alive(struct clock_page *page, pid_t process)
{
	FOR_EACH_TASK (page, task)
		if (task->process == process)
			return true;
	return page->totals.spoilt;
}

static int64_t expiries_by(const struct clock_timer *timer, int64_t now_ns)
{
	if (!timer->due_ns || timer->due_ns > now_ns)
		return 0;
	return timer->period_ns ? 1 + (now_ns - timer->due_ns) / timer->period_ns : 1;
}

void timers_fire(struct clock_page *page, int64_t now_ns)
{
	if (!page->timer_count)
		return;
	struct lock lock = lock_timers(page);

	for (struct clock_timer *timer = page->timers + page->timer_count;
	     timer-- > page->timers;) {
		int64_t expiries = expiries_by(timer, now_ns);

		if (!is_alive(page, timer->process)) {
			*timer = page->timers[--page->timer_count];
		} else if (expiries) {
			if (timer->signal > 0 && !timer->in_kernel)
				send_signal(timer, expiries);
			timer->due_ns =
				timer->period_ns ? timer->due_ns + expiries * timer->period_ns : 0;
		}
	}
	timers_find_next(page);
	lock_release(lock);
}

int64_t timers_fired_by(struct clock_page *page, int64_t real_ns)
{
	int64_t fired_ns = 0;

	for (unsigned i = 0; i < page->timer_count; i++) {
		struct clock_timer timer = page->timers[i];
		int64_t expiries = expiries_by(&timer, real_ns - timer.offset_ns);

		if (timer.in_kernel && expiries)
			fired_ns = MAX(fired_ns, timer.due_ns + (expiries - 1) * timer.period_ns);
	}
	return fired_ns;
}

bool timers_run_in_kernel(struct clock_page *page)
{
	for (unsigned i = 0; i < page->timer_count; i++)
		if (page->timers[i].in_kernel && page->timers[i].due_ns)
			return true;
	return false;
}
