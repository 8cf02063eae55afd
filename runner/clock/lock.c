#include "clock/lock.h"

#include "base/clock.h"
#include "clock/constants.h"
#include "kernel/syscall.h"

#include <errno.h>
#include <linux/futex.h>

/* A lock's word is its holder's thread number, with this bit once another sleeps on it. */
#define CONTENDED (UINT32_C(1) << 31)

static bool is_stopped(char state)
{
	return state == 'T' || state == 't';
}

static char holder_state(uint32_t word)
{
	pid_t thread = (pid_t)(word & ~CONTENDED);
	char state = task_state(thread);

	/* Without a free descriptor, /proc tells nothing. */
	return state || KERNEL(tkill, thread, 0) == -ESRCH ? state : 'R';
}

/* Sleeps until the holder lets go, for a tick at most. Returns the holder's state if it did not. */
static char sleep_on(_Atomic uint32_t *lock, uint32_t word)
{
	struct timespec patience = timespec_of(CLOCK_TICK_NS);

	if (KERNEL(futex, lock, FUTEX_WAIT, word, &patience) != -ETIMEDOUT)
		return 'R';
	return holder_state(word);
}

/* Gives up on a holder that is stopped, if `stopped` is given. */
static bool take(_Atomic uint32_t *lock, uint32_t own, _Atomic uint32_t *stopped)
{
	int64_t since_ns = kernel_clock_ns(CLOCK_MONOTONIC);

	for (uint32_t word = 0; !atomic_compare_exchange_strong(lock, &word, own); word = 0) {
		uint32_t flagged = word | CONTENDED;

		if (stopped && *stopped == flagged && is_stopped(holder_state(word)))
			return false;
		if (kernel_clock_ns(CLOCK_MONOTONIC) - since_ns < CLOCK_SPIN_NS ||
		    !atomic_compare_exchange_strong(lock, &word, flagged))
			continue;
		own |= CONTENDED;
		char state = sleep_on(lock, flagged);

		if (stopped && is_stopped(state))
			*stopped = flagged;
		if ((!state || state == 'Z' || state == 'X') &&
		    atomic_compare_exchange_strong(lock, &flagged, own))
			break;
	}
	return true;
}

static struct lock block_signals(void)
{
	uint64_t all = ~UINT64_C(0);
	struct lock lock = {0};

	KERNEL(rt_sigprocmask, SIG_SETMASK, &all, &lock.mask, sizeof(all));
	return lock;
}

/* Waiting for the lock is waiting for a holder that has no CPU, and so delay. */
static bool wait_for_page(struct clock_page *page, pid_t thread)
{
	struct clock_task *self = page_find_task(page, thread);
	int64_t since_ns = kernel_clock_ns(CLOCK_MONOTONIC);

	if (self)
		self->awaits_lock = true;
	bool taken = take(&page->lock, (uint32_t)thread, &page->stopped_holder);

	if (self && taken && self->pace != PACE_HELD)
		self->excused_ns += kernel_clock_ns(CLOCK_MONOTONIC) - since_ns;
	if (self)
		self->awaits_lock = false;
	return taken;
}

bool lock_page(struct clock_page *page, struct lock *lock)
{
	pid_t thread = (pid_t)KERNEL(gettid);

	*lock = block_signals();
	if (!atomic_compare_exchange_strong(&page->lock, &(uint32_t){0}, (uint32_t)thread) &&
	    !wait_for_page(page, thread)) {
		lock_release(*lock);
		return false;
	}
	lock->word = &page->lock;
	return true;
}

pid_t lock_holder(const struct clock_page *page)
{
	return (pid_t)(page->lock & ~CONTENDED);
}

struct lock lock_timers(struct clock_page *page)
{
	struct lock lock = block_signals();

	take(&page->timer_lock, (uint32_t)KERNEL(gettid), NULL);
	lock.word = &page->timer_lock;
	return lock;
}

void lock_release(struct lock lock)
{
	if (lock.word && atomic_exchange(lock.word, 0) & CONTENDED)
		KERNEL(futex, lock.word, FUTEX_WAKE, 1);
	KERNEL(rt_sigprocmask, SIG_SETMASK, &lock.mask, NULL, sizeof(lock.mask));
}
