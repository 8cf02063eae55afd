#include "clock/preload/barrier.h"

#include <limits.h>
#include <linux/futex.h>

/* One thread's wait. */
struct waiter {
	struct clock_task *self;
	int64_t since_ns;
	cpu_set_t allowed;
	bool pinned;
};

struct census {
	unsigned held, absent; /* of the held, those that are not on a CPU now */
	unsigned expected;     /* tasks whose tick is on its way */
	bool apart;            /* each can have a CPU of its own */
};

static bool has_arrived(const struct clock_task *task)
{
	return task->pace == PACE_HELD && task->turn == page->turn;
}

static struct census take_census(int64_t real_ns)
{
	struct census census = {.apart = true};

	FOR_EACH_TASK (page, task) {
		bool arrived = has_arrived(task);

		census.held += arrived;
		census.absent += arrived && real_ns - task->present_ns > CLOCK_GAP_NS / 2;
		census.apart &= !arrived || task->cpu >= 0;
		census.expected +=
			!arrived && (task->pace == PACE_TIMED || task->pace == PACE_HELD);
	}
	census.apart &= census.held <= page->settings.cpus;
	return census;
}

/* Returns whether every task that can run has arrived, or has been given up on. */
static bool call_others(const struct clock_task *self, bool patient)
{
	bool complete = true;

	FOR_EACH_TASK (page, task) {
		enum pace_state pace = task->pace;

		if (task == self || has_arrived(task) || pace == PACE_DEAF)
			continue;
		char state = task_state(task->thread);

		if (state != 'R' && !(state == 'S' && pace == PACE_HELD))
			continue;
		if (!patient && pace != PACE_HELD)
			atomic_compare_exchange_strong(&task->pace, &pace, PACE_DEAF);
		else if (pace == PACE_FREE)
			KERNEL(tgkill, task->process, task->thread, PACE_SIGNAL);
		complete &= !patient;
	}
	return complete;
}

void barrier_call(void)
{
	call_others(library_self(), true);
}

static bool is_taken(int cpu, const struct clock_task *self, const struct clock_task *end)
{
	FOR_EACH_TASK (page, task)
		if (task < end && task != self && has_arrived(task) && task->cpu == cpu)
			return true;
	return false;
}

/* With no CPU idle, the kernel would wake the whole team on one. The thread gets its own set of
 * CPUs back before its turn. */
static void take_cpu(struct waiter *waiter)
{
	struct clock_task *self = waiter->self;
	int cpu = sched_getcpu();
	cpu_set_t one;

	if (waiter->pinned && (self->cpu < 0 || !is_taken(cpu, self, self)))
		return;
	if (!waiter->pinned)
		KERNEL(sched_getaffinity, 0, sizeof(one), &waiter->allowed);
	waiter->pinned = true;
	if (is_taken(cpu, self, self))
		for (cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--)
			if (CPU_ISSET(cpu, &waiter->allowed) &&
			    !is_taken(cpu, self, page->tasks + CLOCK_TASK_LIMIT))
				break;
	self->cpu = cpu;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (cpu >= 0)
		KERNEL(sched_setaffinity, 0, sizeof(one), &one);
}

static void ring(void)
{
	page->bell++;
	KERNEL(futex, &page->bell, FUTEX_WAKE, INT_MAX);
}

static void try_to_start(struct waiter *waiter, bool patient)
{
	struct clock_task *self = waiter->self;
	struct lock lock;

	if (!lock_page(page, &lock)) {
		page->turn++;
		return;
	}
	if (has_arrived(self) && call_others(self, patient)) {
		struct census census = take_census(reading_real_ns());

		account_update(page, self, FAR_NS);
		page->in_step = census.apart && patient;
		page->turn_ns =
			census.held > page->settings.cpus ? CLOCK_TICK_NS / 4 : PACE_TURN_NS;
		account_resume(page, reading_real_ns() + (census.held > 1 ? CLOCK_GAP_NS : 0));
		page->turn_start_ns = page->updated_ns;
		page->turn++;
		if (census.held > 1)
			ring();
	}
	lock_release(lock);
}

/* Returns whether the turn has come. */
static bool spin(struct waiter *waiter, int64_t for_ns, bool awaits_ticks)
{
	struct clock_task *self = waiter->self;
	int64_t real_ns = reading_real_ns(), until_ns = real_ns + for_ns;
	bool tried = false;

	for (; has_arrived(self); real_ns = reading_real_ns()) {
		self->present_ns = real_ns;
		struct census census = take_census(real_ns);
		bool patient = real_ns - waiter->since_ns < PACE_PATIENCE_NS;

		if (page->lock && patient && real_ns < until_ns + CLOCK_TICK_NS / 20)
			continue;
		if (!tried && !(awaits_ticks && census.expected) &&
		    !(census.absent && census.apart && patient)) {
			try_to_start(waiter, patient);
			tried = true;
		} else if (real_ns > until_ns) {
			return false;
		}
	}
	return true;
}

struct turn barrier_wait(struct clock_task *self)
{
	struct waiter waiter = {.self = self, .since_ns = reading_real_ns()};

	for (bool come = spin(&waiter, CLOCK_SPIN_NS, true); !come;) {
		struct timespec patience = timespec_of(CLOCK_TICK_NS);

		take_cpu(&waiter);
		if (call_others(self, true)) {
			ring();
			come = spin(&waiter, CLOCK_SPIN_NS, false);
		}
		uint32_t bell = page->bell;

		if (!come && has_arrived(self))
			KERNEL(futex, &page->bell, FUTEX_WAIT, bell, &patience);
		come = spin(&waiter, CLOCK_SPIN_NS, false);
	}
	if (waiter.pinned)
		KERNEL(sched_setaffinity, 0, sizeof(waiter.allowed), &waiter.allowed);
	/* One that lost its CPU in the last turn catches up before the others start. */
	return (struct turn){page->turn_start_ns + page->most_lag_ns - self->lag_ns,
			     page->turn_ns + self->lag_ns};
}
