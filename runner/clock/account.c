#include "clock/account.h"

#include "base/clock.h"
#include "clock/constants.h"
#include "clock/interval.h"
#include "clock/stamps.h"
#include "clock/timers.h"
#include "kernel/syscall.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/param.h>

/* A task that has been preempted starts a new time slice, so a third is rare. */
#define MOST_PASSES 3

void account_wake_keeper(struct clock_page *page)
{
	page->keeper_bell++;
	KERNEL(futex, &page->keeper_bell, FUTEX_WAKE, 1);
}

void account_alert_keeper(struct clock_page *page)
{
	if (atomic_exchange(&page->keeper_dozes, false))
		account_wake_keeper(page);
}

struct clock_task *account_enter(struct clock_page *page, pid_t process, pid_t thread)
{
	struct clock_task *slot = page_find_task(page, thread);
	int64_t real_ns = slot ? 0 : kernel_clock_ns(CLOCK_MONOTONIC);

	if (slot)
		return slot;
	for (slot = page->tasks; slot < page->tasks + page->task_count && slot->thread;)
		slot++;
	if (slot == page->tasks + CLOCK_TASK_LIMIT) {
		page->totals.spoilt = true;
		return NULL;
	}
	page->task_count += slot == page->tasks + page->task_count;
	page->totals.tasks++;
	*slot = (struct clock_task){
		.process = process,
		.thread = thread,
		.runnable = true,
		.sleeps = -1,
		.mark = {real_ns, page->corrected_ns, .busy_ns = page->totals.busy_ns}};
	if (page->task_count > 1 && clock_corrects(page))
		account_alert_keeper(page);
	return slot;
}

void account_start(struct clock_page *page, int64_t real_ns)
{
	FOR_EACH_TASK (page, task) {
		task_read_times(task->thread, &task->counted);
		task->mark = (struct clock_mark){real_ns, real_ns, task->counted, 0};
		task->runnable = false;
	}
	page->started_ns = page->updated_ns = page->corrected_ns = real_ns;
	page->latest_ns = page->lease_ns = real_ns;
	page->offset_ns = 0;
	page->point_count = 0;
	page->totals = (struct clock_totals){.tasks = page->totals.tasks};
}

/* The CPU clock of a thread of the same process is exact, and cheaper than its file. */
static void read_task(struct clock_task *task, pid_t own_process, bool wants_state)
{
	int64_t run_ns = task->process == own_process
				 ? kernel_clock_ns(kernel_thread_clock(task->thread))
				 : -1;
	bool has_record = run_ns == task->latest.run_ns;
	struct task_times times;

	task->is_exact = run_ns >= 0;
	/* Opening the files of a thread that is being cleared away can block. */
	task->gone = task->process == own_process && !task->is_exact;
	if (task->gone)
		return;
	if (!has_record && (has_record = task_read_times(task->thread, &times)))
		task->latest = (struct task_times){
			MAX(MAX(times.run_ns, run_ns), task->counted.run_ns), times.delay_ns};
	task->asleep = false;
	/* One that wanted a CPU and has not run still wants it. */
	if (has_record && task->latest.run_ns == task->counted.run_ns &&
	    (!wants_state || (task->runnable && task->is_exact)))
		return;
	char state = task_state(task->thread);

	task->gone = !state && KERNEL(tkill, task->thread, 0) == -ESRCH;
	task->is_ending |= state == 'Z';
	task->runnable = state == 'R' || (state == 'S' && task->awaits_lock);
	task->asleep = state && !task->runnable;
}

/* The keeper may get no CPU during a short sleep, so an update tells the plainest case itself:
 * only a thread of the same process can wake a private futex. */
static void look_at_new_sleeper(struct clock_task *task)
{
	struct system_call call;

	if (task->asleep && task->awaited == AWAITS_UNKNOWN &&
	    task_read_call(task->thread, &call) && call.number == SYS_futex &&
	    call.arguments[1] & FUTEX_PRIVATE_FLAG)
		task->awaited = AWAITS_TASK;
}

/* A held task waits for the others, unless it has been stopped or killed meanwhile. */
static void read_held(struct clock_task *task, int64_t real_ns)
{
	char state = real_ns - task->present_ns > CLOCK_TICK_NS ? task_state(task->thread) : 'R';

	task->runnable = task->asleep = false;
	if (state == 'R' || state == 'S' || state == 'D')
		return;
	task->held_ns = real_ns;
	task->steady = false;
	task->gone = !state && KERNEL(tkill, task->thread, 0) == -ESRCH;
	task->is_ending |= task->gone;
}

static void read_self(struct clock_task *self)
{
	int64_t run_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct task_times times;

	if (task_read_times(self->thread, &times))
		self->latest.delay_ns = times.delay_ns;
	self->latest.run_ns = run_ns;
	self->runnable = self->asleep = false;
}

/* Reads all the records as of one moment, which it returns. Asking for a CPU time is where the
 * kernel often preempts a task, so a pass that took long is made again. Unless the caller has
 * slept, the test was never idle, and what the others are doing now hardly matters. */
static int64_t read_tasks(struct clock_page *page, struct clock_task *self)
{
	int64_t start_ns = kernel_clock_ns(CLOCK_MONOTONIC);
	bool may_have_idled = !self || !self->steady;

	FOR_EACH_TASK (page, task)
		task->latest = task->pace == PACE_HELD ? task->held : task->counted;
	for (int passes = 1;; passes++) {
		if (self && self->pace != PACE_HELD)
			read_self(self);
		FOR_EACH_TASK (page, task) {
			if (task->pace == PACE_HELD)
				read_held(task, start_ns);
			else if (task != self)
				read_task(task, self ? self->process : 0,
					  may_have_idled || task->pace == PACE_TIMED);
			if (clock_corrects(page))
				look_at_new_sleeper(task);
		}
		int64_t end_ns = kernel_clock_ns(CLOCK_MONOTONIC);

		if (passes == MOST_PASSES || end_ns - start_ns < CLOCK_SPIN_NS * page->task_count)
			return start_ns;
		start_ns = end_ns;
	}
}

/* No reading is vouched for until the next publish. Returns the latest that there may have been. */
static int64_t withdraw_lease(struct clock_page *page)
{
	int64_t lease_ns = atomic_exchange(&page->lease_ns, 0);

	return MAX(lease_ns - page->offset_ns, page->latest_ns);
}

static void publish(struct clock_page *page, int64_t real_ns, int64_t now_ns)
{
	raise_to(&page->latest_ns, now_ns);
	page->offset_ns = real_ns - now_ns;
	page->lease_ns = real_ns;
}

/* The time that the update itself took is none of the test's. */
static void excuse_update(struct clock_page *page, struct clock_task *self, int64_t began_ns)
{
	struct task_times times;

	if (kernel_clock_ns(CLOCK_MONOTONIC) - began_ns > CLOCK_WAKE_NS &&
	    task_read_times(self->thread, &times)) {
		page->totals.waited_ns += times.delay_ns - self->counted.delay_ns;
		self->counted.delay_ns = times.delay_ns;
		self->sleeps = kernel_sleeps();
	}
	self->counted.run_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	self->mark.times = self->counted;
	self->excused_ns = kernel_clock_ns(CLOCK_MONOTONIC) - began_ns;
}

int64_t account_update(struct clock_page *page, struct clock_task *self, int64_t due_ns)
{
	bool runs = self && self->pace != PACE_HELD, corrects = clock_corrects(page);

	int64_t used_ns =
		page->task_count < CLOCK_MANY_TASKS ? 0 : kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (runs) {
		long sleeps = kernel_sleeps();

		self->steady = sleeps == self->sleeps;
		self->sleeps = sleeps;
	}
	struct interval_end end = {read_tasks(page, self), self,
				   .due_ns = MIN(due_ns, page->timers_due_ns + CLOCK_WAKE_NS)};

	/* Deadlines are on the clock that the test reads. */
	if (!corrects && end.due_ns < FAR_NS)
		end.due_ns -= page->updated_ns - page->offset_ns - page->corrected_ns;
	if (corrects) {
		int64_t read_ns = withdraw_lease(page),
			fired_ns = timers_fired_by(page, end.real_ns);

		end.shown_ns = MAX(read_ns, fired_ns);
	}
	interval_close(page, &end);
	int64_t now_ns = corrects ? page->corrected_ns : end.real_ns - page->offset_ns;

	stamps_note(page, end.real_ns, now_ns, false);
	timers_fire(page, now_ns);
	if (used_ns)
		page->rests_until_ns =
			kernel_clock_ns(CLOCK_MONOTONIC) +
			CLOCK_LOOK_SHARE * (kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns);
	if (runs)
		excuse_update(page, self, end.real_ns);
	if (corrects)
		publish(page, kernel_clock_ns(CLOCK_MONOTONIC), now_ns);
	return now_ns;
}

void account_resume(struct clock_page *page, int64_t real_ns)
{
	page->updated_ns = real_ns;
	page->corrected_ns = withdraw_lease(page);
	publish(page, real_ns, page->corrected_ns);
}

void account_skip(struct clock_page *page, int64_t real_ns, int64_t skipped_ns)
{
	struct clock_totals *totals = &page->totals;

	stamps_note(page, real_ns - 1, real_ns - 1 - page->offset_ns, true);
	FOR_EACH_TASK (page, task)
		task->mark.clock_ns += skipped_ns;
	page->corrected_ns += skipped_ns;
	page->latest_ns += skipped_ns;
	page->offset_ns -= skipped_ns;
	totals->skipped_ns += skipped_ns;
	totals->elapsed_ns += skipped_ns;
	totals->likely_ns += skipped_ns;
	totals->least_ns += skipped_ns;
	stamps_note(page, real_ns, real_ns - page->offset_ns, true);
}
