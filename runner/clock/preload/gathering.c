#include "clock/preload/gathering.h"

#include <limits.h>
#include <linux/futex.h>

static struct clock_task *next_task(struct clock_task *from)
{
	while (from < page->tasks + page->task_count && !from->thread)
		from++;
	return from < page->tasks + page->task_count ? from : NULL;
}

/* One thread's wait. */
struct attendance {
	struct clock_task *self;
	int64_t since_ns;
	cpu_set_t allowed;
	bool pinned;
};

struct roll {
	unsigned held, absent; /* of the held, those that are not on a CPU now */
	unsigned expected;     /* tasks whose tick is on its way */
	bool apart;            /* each can have a CPU of its own */
};

static bool has_arrived(const struct clock_task *task)
{
	return task->pace == PACE_HELD && task->turn == page->turn;
}

static struct roll call_roll(int64_t real_ns)
{
	struct roll roll = {.apart = true};

	for (struct clock_task *task = next_task(page->tasks); task; task = next_task(task + 1)) {
		bool arrived = has_arrived(task);

		roll.held += arrived;
		roll.absent += arrived && real_ns - task->present_ns > CLOCK_GAP_NS / 2;
		roll.apart &= !arrived || task->cpu >= 0;
		roll.expected += !arrived && (task->pace == PACE_TIMED || task->pace == PACE_HELD);
	}
	roll.apart &= roll.held <= page->settings.cpus;
	return roll;
}

/* Returns whether every task that can run has arrived, or has been given up on. */
static bool call_others(const struct clock_task *self, bool patient)
{
	bool complete = true;

	for (struct clock_task *task = next_task(page->tasks); task; task = next_task(task + 1)) {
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

void gathering_call(void)
{
	call_others(library_known_self(), true);
}

static bool is_taken(int cpu, const struct clock_task *self, const struct clock_task *end)
{
	for (struct clock_task *task = next_task(page->tasks); task; task = next_task(task + 1))
		if (task < end && task != self && has_arrived(task) && task->cpu == cpu)
			return true;
	return false;
}

/* With no CPU idle, the kernel would wake the whole team on one. The thread gets its own set of
 * CPUs back before its turn. */
static void take_seat(struct attendance *attendance)
{
	struct clock_task *self = attendance->self;
	int cpu = sched_getcpu();
	cpu_set_t one;

	if (attendance->pinned && (self->cpu < 0 || !is_taken(cpu, self, self)))
		return;
	if (!attendance->pinned)
		KERNEL(sched_getaffinity, 0, sizeof(one), &attendance->allowed);
	attendance->pinned = true;
	if (is_taken(cpu, self, self))
		for (cpu = CPU_SETSIZE - 1; cpu >= 0; cpu--)
			if (CPU_ISSET(cpu, &attendance->allowed) &&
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

static void try_to_start(struct attendance *attendance, bool patient)
{
	struct clock_task *self = attendance->self;
	uint64_t mask = account_lock(page);

	if (has_arrived(self) && call_others(self, patient)) {
		struct roll roll = call_roll(reading_real_ns());

		account_update(page, self, 0);
		page->in_step = roll.apart && patient;
		page->turn_ns = roll.held > page->settings.cpus ? CLOCK_TICK_NS / 4 : PACE_TURN_NS;
		account_resume(page, reading_real_ns() + (roll.held > 1 ? CLOCK_GAP_NS : 0));
		page->turn_start_ns = page->updated_ns;
		page->turn++;
		if (roll.held > 1)
			ring();
	}
	account_unlock(page, mask);
}

/* Returns whether the turn has come. */
static bool spin(struct attendance *attendance, int64_t for_ns, bool awaits_ticks)
{
	struct clock_task *self = attendance->self;
	int64_t real_ns = reading_real_ns(), until_ns = real_ns + for_ns;
	bool tried = false;

	for (; has_arrived(self); real_ns = reading_real_ns()) {
		self->present_ns = real_ns;
		struct roll roll = call_roll(real_ns);
		bool patient = real_ns - attendance->since_ns < PACE_PATIENCE_NS;

		if (page->lock && patient && real_ns < until_ns + CLOCK_TICK_NS / 20)
			continue;
		if (!tried && !(awaits_ticks && roll.expected) &&
		    !(roll.absent && roll.apart && patient)) {
			try_to_start(attendance, patient);
			tried = true;
		} else if (real_ns > until_ns) {
			return false;
		}
	}
	return true;
}

struct turn gathering_attend(struct clock_task *self)
{
	struct attendance attendance = {.self = self, .since_ns = reading_real_ns()};

	for (bool come = spin(&attendance, CLOCK_SPIN_NS, true); !come;) {
		struct timespec patience = timespec_of(CLOCK_TICK_NS);

		take_seat(&attendance);
		if (call_others(self, true)) {
			ring();
			come = spin(&attendance, CLOCK_SPIN_NS, false);
		}
		uint32_t bell = page->bell;

		if (!come && has_arrived(self))
			KERNEL(futex, &page->bell, FUTEX_WAIT, bell, &patience);
		come = spin(&attendance, CLOCK_SPIN_NS, false);
	}
	if (attendance.pinned)
		KERNEL(sched_setaffinity, 0, sizeof(attendance.allowed), &attendance.allowed);
	return (struct turn){page->turn_start_ns, page->turn_ns};
}
