/* Moves the clock on, by what the kernel has recorded of the test's tasks. It runs in the preloaded
 * library and in lull, allocates nothing and calls only the kernel. All of it needs the page's
 * lock. */
#ifndef CLOCK_ACCOUNT_H
#define CLOCK_ACCOUNT_H

#include "clock/lock.h"

/* A task's slot, which is made if need be; NULL when there is no room. A new one counts from the
 * task's birth. */
struct clock_task *account_enter(struct clock_page *page, pid_t process, pid_t thread);
/* Starts the clock at a real time, and counts the known tasks from now. */
void account_start(struct clock_page *page, int64_t real_ns);
/* Accounts for the time until now, fires the timers that are due, and returns the clock's time.
 * `self` is the caller's slot, or NULL. A caller whose timed wait has just run out gives the time
 * by which an idle machine would have woken it; any other gives FAR_NS. */
int64_t account_update(struct clock_page *page, struct clock_task *self, int64_t due_ns);
/* Lets the clock go on from its last update as though no time had passed until `real_ns`. */
void account_resume(struct clock_page *page, int64_t real_ns);
/* Moves the clock ahead, as from a real time since which no task has run. */
void account_skip(struct clock_page *page, int64_t real_ns, int64_t skipped_ns);

/* Makes the keeper look now; the second only if it dozes. They need no lock. */
void account_wake_keeper(struct clock_page *page);
void account_alert_keeper(struct clock_page *page);

#endif
