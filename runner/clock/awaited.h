/* What a sleeping task waits for, told from the system call that it is in. It runs in lull, which
 * as the test's ancestor may look, and allocates nothing. */
#ifndef CLOCK_AWAITED_H
#define CLOCK_AWAITED_H

#include "clock/page.h"

/* Never AWAITS_UNKNOWN: what cannot be told is outside. */
enum awaited awaited_find(struct clock_page *page, const struct clock_task *task,
			  const struct system_call *call);

/* Whether the test may be asking another program for something between its sleeps: it has called
 * one, or it polls and has a descriptor through which one could answer. */
bool awaited_may_poll_outside(struct clock_page *page);

#endif
