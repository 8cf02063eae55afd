/* How long the real time since the last update would have been on an idle machine. Pure.
 *
 * The property, unless it is generous: between two readings, the corrected clock advances by no
 * less than an idle machine's would. So it counts all the tasks' work as though none overlapped,
 * and all the time in which none wanted a CPU. Delay comes off a sleep only if the sleeper waited
 * for another task of the test, or for a time. Any other sleep, and any that was not told apart,
 * counts at its real length. What a sleeper waits for is known to within CLOCK_LOOK_NS, and the
 * work of a process that is still running to within a tick. */
#ifndef CLOCK_INTERVAL_H
#define CLOCK_INTERVAL_H

#include "clock/page.h"

struct interval_end {
	int64_t real_ns;
	const struct clock_task *self; /* the task that asks, whose record is whole; or NULL */
	/* No idle machine would have been idle beyond this corrected time, since a timer was due.
	 * Neither a hypervisor nor the kernel records every delay. FAR_NS for none. */
	int64_t due_ns;
	int64_t shown_ns; /* a time that the clock has shown already, or has to reach */
};

/* Moves `page->corrected_ns` and the totals on, by what has been read into the tasks' slots. */
void interval_close(struct clock_page *page, const struct interval_end *end);

#endif
