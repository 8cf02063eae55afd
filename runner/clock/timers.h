/* The test's timers that send signals. The kernel's would fire early by the clock, and a signal
 * cannot be taken back. So their deadlines are in the page, and whoever next updates the clock
 * sends the signal: a task of the test, or else lull's keeper. */
#ifndef CLOCK_TIMERS_H
#define CLOCK_TIMERS_H

#include "clock/page.h"

/* These need the page's lock. */

/* Also forgets the timers of processes that have ended. */
void timers_fire(struct clock_page *page, int64_t now_ns);
/* The latest deadline of a timer that the kernel has fired by this real time, or 0. */
int64_t timers_fired_by(struct clock_page *page, int64_t real_ns);
/* Whether the kernel has one of them to fire. */
bool timers_run_in_kernel(struct clock_page *page);

/* Call it after a change, with the timers' lock. */
void timers_find_next(struct clock_page *page);

#endif
