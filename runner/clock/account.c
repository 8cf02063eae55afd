#include "clock/account.h"

#include "base/clock.h"
#include "clock/constants.h"
#include "clock/stretch.h"
#include "kernel/syscall.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/param.h>

/* The lock's word is its holder's thread number, with this bit once another sleeps on it. */
#define CONTENDED (UINT32_C(1) << 31)
/* A task that has been preempted starts a new time slice, so a third is rare. */
#define MOST_PASSES 3

/* A holder that was killed or stopped would keep the lock for ever. */
static bool is_abandoned(uint32_t word)
{
	char state = task_state((pid_t)(word & ~CONTENDED));

	return state != 'R' && state != 'D' && state != 'S';
}

uint64_t account_lock(struct clock_page *page)
{
	uint64_t all = ~UINT64_C(0), mask = 0;
	uint32_t own = (uint32_t)KERNEL(gettid), word = 0;
	int64_t since_ns = 0;
	struct timespec patience = timespec_of(CLOCK_TICK_NS);

	KERNEL(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof(all));
	while (!atomic_compare_exchange_strong(&page->lock, &word, own)) {
		int64_t now_ns = kernel_clock_ns(CLOCK_MONOTONIC);
		uint32_t flagged = word | CONTENDED;

		since_ns = since_ns ? since_ns : now_ns;
		if (now_ns - since_ns > CLOCK_SPIN_NS &&
		    atomic_compare_exchange_strong(&page->lock, &word, flagged)) {
			own |= CONTENDED;
			word = flagged;
			if (KERNEL(futex, &page->lock, FUTEX_WAIT, word, &patience) == -ETIMEDOUT &&
			    is_abandoned(word))
				continue;
		}
		word = 0;
	}
	page->asked_ns = since_ns;
	return mask;
}

void account_unlock(struct clock_page *page, uint64_t mask)
{
	if (atomic_exchange(&page->lock, 0) & CONTENDED)
		KERNEL(futex, &page->lock, FUTEX_WAKE, 1);
	KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

struct clock_task *account_enter(struct clock_page *page, pid_t process, pid_t thread)
{
	struct clock_task *end = page->tasks + page->task_count, *slot = end;

	for (struct clock_task *task = page->tasks; task < end; task++) {
		if (task->thread == thread)
			return task;
		if (!task->thread && slot == end)
			slot = task;
	}
	if (slot == page->tasks + CLOCK_TASK_LIMIT) {
		page->totals.spoilt = true;
		return NULL;
	}
	page->task_count += slot == end;
	page->totals.tasks++;
	*slot = (struct clock_task){.process = process, .thread = thread, .sleeps = -1};
	return slot;
}

void account_start(struct clock_page *page, int64_t real_ns)
{
	for (struct clock_task *task = page->tasks; task < page->tasks + page->task_count; task++)
		task_read_times(task->thread, &task->counted);
	page->latest_ns = page->started_ns = page->updated_ns = page->updated_to_ns = real_ns;
}

/* The CPU clock of a thread of the same process is exact, and cheaper than its file. */
static bool read_task(const struct clock_task *task, pid_t own_process, struct task_times *times)
{
	int64_t run_ns = task->process == own_process
				 ? kernel_clock_ns(kernel_thread_clock(task->thread))
				 : -1;

	*times = task->counted;
	if (run_ns == task->counted.run_ns)
		return true;
	if (!task_read_times(task->thread, times))
		return task_state(task->thread) != '\0'; /* it has yet to run */
	times->run_ns = MAX(times->run_ns, run_ns);
	return true;
}

/* The kernel records a wait when it ends. One that goes on is taken to have begun when the task's
 * timer ran out, or else to fill all the time that is not otherwise known. If that is too long,
 * the timed wait that is being checked merely goes on. */
static int64_t pending_delay_ns(const struct clock_task *task, int64_t real_ns)
{
	int64_t alarm_ns = task->alarm_ns;

	if (task_state(task->thread) != 'R')
		return 0;
	return alarm_ns && alarm_ns <= real_ns ? real_ns - alarm_ns : INT64_MAX / 2;
}

/* Reads all the records as of one moment, which it returns. Asking for a CPU time is where the
 * kernel often preempts a task, so a pass that took long is made again. */
static int64_t read_tasks(struct clock_page *page, pid_t own_process)
{
	struct clock_task *end = page->tasks + page->task_count;
	int64_t start_ns = kernel_clock_ns(CLOCK_MONOTONIC);

	for (int passes = 1;; passes++) {
		for (struct clock_task *task = page->tasks; task < end; task++) {
			task->latest = task->held;
			task->gone = task->thread && task->pace != PACE_HELD &&
				     !read_task(task, own_process, &task->latest);
		}
		int64_t end_ns = kernel_clock_ns(CLOCK_MONOTONIC);

		if (passes == MOST_PASSES || end_ns - start_ns < CLOCK_SPIN_NS * page->task_count)
			return start_ns;
		start_ns = end_ns;
	}
}

/* Takes what is new in a task's record. */
static struct task_times take_times(struct clock_task *task, int64_t real_ns)
{
	struct task_times grown = {task->latest.run_ns - task->counted.run_ns,
				   task->latest.delay_ns - task->counted.delay_ns +
					   task->excused_ns};

	if (task->pace == PACE_HELD)
		grown.delay_ns += real_ns - task->held_ns;
	task->counted = task->latest;
	task->excused_ns = 0;
	return grown;
}

static struct stretch survey(struct clock_page *page, struct clock_task *self, int64_t real_ns,
			     bool checks_timer, bool *timer_ran_out)
{
	struct stretch stretch = {MAX(real_ns - page->updated_ns, 0), page->settings.cpus,
				  page->in_step, .has_servers = page->settings.has_servers};

	for (struct clock_task *task = page->tasks; task < page->tasks + page->task_count; task++) {
		bool held = task->pace == PACE_HELD, steady = held && task->steady;

		if (task->gone)
			task->thread = 0;
		if (!task->thread)
			continue;
		struct task_times grown = take_times(task, real_ns);

		if (task == self && !held) {
			long sleeps = kernel_sleeps();

			steady = sleeps == task->sleeps;
			task->sleeps = sleeps;
			/* Sleeping on the lock is waiting for a holder that has no CPU. */
			if (page->asked_ns)
				grown.delay_ns = MAX(grown.delay_ns,
						     real_ns - page->asked_ns - grown.run_ns);
		} else if (!held && (checks_timer || task->pace == PACE_TIMED)) {
			grown.delay_ns += pending_delay_ns(task, real_ns);
		}
		*timer_ran_out |= task->alarm_ns && task->alarm_ns <= real_ns;
		stretch_add(&stretch, grown, steady);
	}
	while (page->task_count && !page->tasks[page->task_count - 1].thread)
		page->task_count--;
	return stretch;
}

int64_t account_update(struct clock_page *page, struct clock_task *self, int64_t due_ns)
{
	int64_t real_ns = read_tasks(page, self ? self->process : 0);
	bool timer_ran_out = due_ns;
	struct stretch stretch = survey(page, self, real_ns, due_ns, &timer_ran_out);
	struct stretch_length length = stretch_length(&stretch);
	int64_t outside_ns = timer_ran_out ? 0 : length.idle_ns, now_ns = page->updated_to_ns;

	if (page->settings.generous)
		now_ns += (int64_t)((double)length.least_ns * page->settings.core_speed) -
			  outside_ns + outside_ns / CLOCK_OUTSIDE_SLOWDOWN;
	else
		now_ns += length.most_ns;
	int64_t idle_ns = due_ns ? MIN(length.idle_ns, MAX(due_ns - now_ns, 0)) : length.idle_ns;

	now_ns = account_publish(page, now_ns + idle_ns);
	page->totals.idle_ns += idle_ns;
	page->totals.doubt_ns += length.most_ns - length.least_ns;
	page->totals.outside_ns += outside_ns;
	page->totals.queued_ns +=
		MAX(stretch.sum.run_ns + stretch.sum.delay_ns - stretch.real_ns, 0);
	page->totals.elapsed_ns = now_ns - page->started_ns;
	page->totals.delay_ns = real_ns - now_ns;
	page->updated_ns = real_ns;
	page->updated_to_ns = now_ns;
	if (self && self->pace != PACE_HELD) {
		int64_t run_ns = kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		self->excused_ns = run_ns - self->counted.run_ns;
		self->counted.run_ns = run_ns;
	}
	page->offset_ns = kernel_clock_ns(CLOCK_MONOTONIC) - page->latest_ns;
	return now_ns;
}

void account_resume(struct clock_page *page, int64_t real_ns)
{
	page->updated_ns = real_ns;
	page->offset_ns = real_ns - page->updated_to_ns;
}
