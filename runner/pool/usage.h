/* Who used the run's CPUs, from readings of /proc. All but usage_read is pure. */
#ifndef POOL_USAGE_H
#define POOL_USAGE_H

#include "kernel/machine.h"
#include "record/result.h"

#include <sys/types.h>

/* The kernel counts in steps of 10 ms, so a shorter period gives no figures. */
#define USAGE_LEAST_SPAN_S 0.1

struct usage_process {
	pid_t pid, parent;
	char name[16];
	bool running; /* or waiting to */
	bool near;    /* it last ran on one of the run's CPUs */
	bool own;     /* this process, or one below it */
	double cpu_s; /* so far, with the children that it has reaped */
};

struct usage_table {
	struct usage_process *items; /* in order of pid */
	size_t count;
};

/* The processes of one name. */
struct usage_program {
	char name[16];
	unsigned processes;
	double cpu_s;
};

/* Totals up to one moment, which are NAN when unknown. */
struct usage_mark {
	double at_s, idle_s, own_s, stolen_s, throttled_s;
	struct usage_program busiest[4]; /* the other programs, since the mark before */
};

/* Reads the totals, and every process unless `table` is NULL, which suits only a time at which
 * this process has no children. */
void usage_read(struct usage_mark *mark, struct usage_table *table, const cpu_set_t *cpus,
		const struct quota *quota);

/* Marks the processes from `root` down as own, and returns their CPU time. */
double usage_mark_own(struct usage_table *table, pid_t root);

/* Fills the mark's `busiest` from two tables `span_s` apart. With an empty `before` it goes by who
 * is running now. Changes the times in `before`. */
void usage_blame(struct usage_mark *mark, struct usage_table *before,
		 const struct usage_table *after, double span_s);

/* The use between the marks that enclose a period. There is at least one mark. */
struct cpu_use usage_between(const struct usage_mark *marks, size_t count, unsigned cpus,
			     double start_s, double end_s);

#endif
