/* The corrected clock of one launch, and the evidence that it leaves. Runs in the supervisor. */
#ifndef SUPERVISOR_LAUNCH_CLOCK_H
#define SUPERVISOR_LAUNCH_CLOCK_H

#include "supervisor/order.h"

/* Leaves the clock closed for an order that needs none. */
int launch_clock_open(struct corrected_clock *clock, const struct launch_order *order,
		      struct error *err);

/* Adds to the report of a launch that has ended. A closed clock adds nothing. */
void launch_clock_report(const struct corrected_clock *clock, struct launch_report *report);

#endif
