/* Times a program that works to a deadline and cannot be preloaded, on a clock that stops while it
 * waits for a CPU.
 *
 * On the real clock such a program does less when it is kept waiting, so nothing can be subtracted.
 * On this one it does all that it would do on an idle machine. Its sleeps are real, and measured.
 * It has to be a single thread that sets no timer and blocks only to let time pass. */
#ifndef SUPERVISOR_PRIVATE_CLOCK_H
#define SUPERVISOR_PRIVATE_CLOCK_H

#include "exec/program.h"
#include "supervisor/child.h"
#include "supervisor/order.h"

/* Fills the report's status and start, and its launch's wall_s, cpu_s, private_s and tracing_s. The
 * last two stay NAN if the program does not suit. Each reading moves the clock on by `padding_ns`,
 * which shortens a long spin. */
void private_clock_run(const struct child_streams *streams, const struct program *program,
		       int64_t padding_ns, struct launch_report *report);

#endif
