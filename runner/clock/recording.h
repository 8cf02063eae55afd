/* What a real clock showed a test, kept so that another run can be shown the same delay. Pure.
 *
 * Each thread has streams of events: one for each place that reads the clock, and a few for its
 * waits and timers. A replay finds an event by its stream and its index there, so a thread that
 * reads the clock more often in one place does not upset the others.
 *
 * A reading's value is the time since its thread's last. A wait's or a timer's is how much of the
 * corrected clock it is to last, or minus how much longer than asked. */
#ifndef CLOCK_RECORDING_H
#define CLOCK_RECORDING_H

#include "clock/page.h"

/* Any process may add one, without a lock. Lesser ones are left out, with NULL, once half the
 * room is used. */
struct clock_event *recording_add(struct clock_page *page, struct clock_event event,
				  bool is_lesser);

/* The length in a replay of a wait for `asked_ns` that ran out, in which the test got at least and
 * at most so far. Those that it waited for are to get less far than they did, by a bounded amount.
 */
int64_t recording_wait_ns(int64_t asked_ns, int64_t least_ns, int64_t most_ns);

/* Puts a finished recording into the page of a replay. */
void recording_load(struct clock_page *replay, const struct clock_page *recorded);

/* The delay from the test's first use of the clock on. */
int64_t recording_delay_ns(const struct clock_page *recorded);

/* In a replay, the first event of a stream from this index on, or NULL. */
const struct clock_event *recording_find(const struct clock_page *page, uint32_t stream,
					 uint32_t index);

/* What to add between two readings that lie `own_ns` apart on the corrected clock and lay
 * `recorded_ns` apart. It never shows more than was recorded, nor adds more than `credit_ns`. So a
 * run that was slow by itself is not made to look delayed. */
int64_t recording_added_ns(int64_t own_ns, int64_t recorded_ns, int64_t credit_ns);

#endif
