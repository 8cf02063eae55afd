/* The page's two locks, which processes share. Holding one blocks all signals, since a handler may
 * read the clock. A lock whose holder has died is taken over. */
#ifndef CLOCK_LOCK_H
#define CLOCK_LOCK_H

#include "clock/page.h"

struct lock {
	_Atomic uint32_t *word; /* NULL when it was not taken */
	uint64_t mask;
};

/* Fails while the holder is stopped: the caller may be the one that is to continue it. */
bool lock_page(struct clock_page *page, struct lock *lock);
/* The thread that has it, or 0. */
pid_t lock_holder(const struct clock_page *page);
struct lock lock_timers(struct clock_page *page);
void lock_release(struct lock lock);

#endif
