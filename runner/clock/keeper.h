/* The keeper is a thread of lull's that does for a clock what no task of the test can do while it
 * sleeps or computes. It finds the tasks that have no library, sees what each sleeper waits for,
 * fires timers, and skips ahead when all are waiting. */
#ifndef CLOCK_KEEPER_H
#define CLOCK_KEEPER_H

#include "clock/page.h"

struct keeper;

/* NULL, with errno set, when no thread can be started. */
struct keeper *keeper_start(struct clock_page *page);

/* Ends the clock, and leaves its page alone from then on. If processes that go on have timers
 * pending, a process stays behind until those have fired. */
void keeper_end(struct keeper *keeper);
/* Keeps the page again, which the caller has started anew, and does so on the caller's CPUs. */
void keeper_resume(struct keeper *keeper);
/* Ends the clock and the thread. */
void keeper_stop(struct keeper *keeper);

#endif
