/* What the machine was doing, in words. */
#ifndef CONSOLE_MACHINE_H
#define CONSOLE_MACHINE_H

#include "record/result.h"

/* "other programs used 1.9 of 2 CPUs (cc1plus x3, ld), this run 0.1". */
void machine_add_load(struct buf *out, const struct cpu_use *load);

/* A line on the load while a test ran, if anything is known of it. */
void machine_add_test_line(struct buf *out, const struct result *result);

/* For each host, a sentence on its load and one for each warning of `lull doctor`. */
struct strlist machine_remarks(const struct run_record *run);

/* Those that bear on the run's results, as lines of the console's summary. */
void machine_add_summary(struct buf *out, const struct run_record *run);

/* The warnings alone. */
void machine_add_warnings(struct buf *out, const struct run_record *run);

#endif
