/* Moves the corrected clock on, by what the kernel has recorded of the test's tasks. It runs in the
 * preloaded library and in lull, allocates nothing and calls only the kernel. */
#ifndef CLOCK_ACCOUNT_H
#define CLOCK_ACCOUNT_H

#include "clock/page.h"

/* Also blocks all signals, since a handler may read the clock. Returns the mask to restore. */
uint64_t account_lock(struct clock_page *page);
void account_unlock(struct clock_page *page, uint64_t mask);

/* The rest need the lock. */

/* A task's slot, which is made if need be; NULL when there is no room. A new one counts from the
 * task's birth. */
struct clock_task *account_enter(struct clock_page *page, pid_t process, pid_t thread);
/* Starts the clock at a real time, and counts the known tasks from now. */
void account_start(struct clock_page *page, int64_t real_ns);
/* Accounts for the time until now, and returns the corrected time. `self` is the caller's
 * slot, or NULL. A caller whose timed wait has just run out gives the time by which an idle machine
 * would have woken it, since neither a hypervisor nor the kernel records every delay; any other
 * gives 0. */
int64_t account_update(struct clock_page *page, struct clock_task *self, int64_t due_ns);
/* Lets the clock go on from its last update as though no time had passed since. */
void account_resume(struct clock_page *page, int64_t real_ns);

/* Makes `now_ns` the latest reading unless there is a later one, which it then returns. No lock. */
static inline int64_t account_publish(struct clock_page *page, int64_t now_ns)
{
	int64_t latest_ns = atomic_load_explicit(&page->latest_ns, memory_order_relaxed);

	while (latest_ns < now_ns)
		if (atomic_compare_exchange_weak(&page->latest_ns, &latest_ns, now_ns))
			return now_ns;
	return latest_ns;
}

#endif
