#include "clock/skip.h"

#include "base/clock.h"
#include "base/hash.h"
#include "clock/account.h"
#include "clock/awaited.h"
#include "clock/timers.h"
#include "kernel/syscall.h"

#include <sys/param.h>

static bool only_waits(const struct clock_task *task, const struct sighting *sighting)
{
	return sighting->thread == task->thread && sighting->waits == task->wait.count &&
	       (task->has_library || task->is_ending) &&
	       (sighting->awaited == AWAITS_TASK || sighting->awaited == AWAITS_DEADLINE);
}

int64_t skip_length_ns(struct clock_page *page, const struct sighting *sightings, int64_t real_ns)
{
	int64_t until_ns = page->timers_due_ns - real_ns;

	FOR_EACH_TASK (page, task) {
		const struct sighting *sighting = &sightings[task - page->tasks];
		int64_t alarm_ns = task->wait.alarm_ns, due_ns = task->wait.due_ns;

		if (!only_waits(task, sighting) ||
		    (sighting->awaited == AWAITS_DEADLINE && !alarm_ns))
			return 0;
		/* One that has timed out and waits for its mutex has no deadline left. */
		if (alarm_ns && due_ns < FAR_NS &&
		    (sighting->awaited == AWAITS_DEADLINE || due_ns + page->offset_ns > real_ns))
			until_ns = MIN(until_ns, due_ns - MAX(alarm_ns, real_ns));
	}
	if (until_ns > FAR_NS / 2 || page->totals.spoilt || timers_run_in_kernel(page))
		return 0;
	return MAX(until_ns + page->offset_ns, 0);
}

static uint64_t mix(uint64_t sum, uint64_t value)
{
	return hash_add(sum, &value, sizeof(value));
}

static uint64_t progress_of(struct skip *skip, struct clock_page *page, int64_t owner_run_ns)
{
	uint64_t sum = mix(page->totals.tasks, (uint64_t)owner_run_ns);

	FOR_EACH_TASK (page, task) {
		const struct sighting *sighting = &skip->sightings[task - page->tasks];

		sum = mix(mix(sum, (uint64_t)task->thread), task->wait.count);
		if (!task->wait.alarm_ns)
			sum = mix(sum, (uint64_t)sighting->run_ns);
	}
	return sum;
}

/* Files are stamped by a clock that moves once a tick. It has to move before the jump, or a file
 * from after a sleep would be no newer than one from before. */
static int64_t file_time_ns(const struct clock_page *page)
{
	return clock_read_ns(CLOCK_REALTIME_COARSE) - page->bases_ns[CLOCK_REALTIME];
}

/* A task still shows its system call while it waits for a lock of the kernel's, as in exit or fork,
 * and while its wake-up is on the way to a CPU that the hypervisor has taken. */
static bool will_go_on(pid_t thread)
{
	char state = task_state(thread);

	return state == 'R' || state == 'D';
}

static bool is_at_rest(struct clock_page *page, pid_t owner)
{
	struct system_call call;

	FOR_EACH_TASK (page, task)
		if (will_go_on(task->thread))
			return false;
	return task_read_call(owner, &call) && call.number == SYS_ppoll && !will_go_on(owner);
}

bool skip_consider(struct skip *skip, struct clock_page *page, pid_t owner)
{
	struct lock lock;

	if (!skip_length_ns(page, skip->sightings, clock_now_ns()) || !is_at_rest(page, owner))
		return false;
	int64_t owner_run_ns = kernel_clock_ns(kernel_thread_clock(owner));
	uint64_t progress = progress_of(skip, page, owner_run_ns);

	if (progress != skip->progress) {
		skip->progress = progress;
		skip->quiet_ns = clock_now_ns();
		skip->may_poll = awaited_may_poll_outside(page);
		return true;
	}
	int64_t jump_ns = file_time_ns(page);

	if (skip->may_poll || jump_ns <= skip->quiet_ns || !lock_page(page, &lock))
		return false;
	int64_t length_ns = skip_length_ns(page, skip->sightings, clock_now_ns());

	if (length_ns)
		account_skip(page, jump_ns, length_ns);
	lock_release(lock);
	return false;
}
