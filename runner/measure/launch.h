/* One fresh process of a measured command, started and timed with the kernel's evidence about it.
 * Runs in the supervisor. */
#ifndef MEASURE_LAUNCH_H
#define MEASURE_LAUNCH_H

#include "exec/program.h"
#include "judge/series.h"
#include "measure/counters.h"
#include "measure/machine.h"
#include "measure/witness.h"

/* Plain data, as is the report: both cross from one process to another. */
struct launch_order {
	bool baseline;
	cpu_set_t cpus;
	struct event_list events;
	enum launch_mode mode;
	bool inspects, adopts_servers; /* on the corrected clock */
	int64_t padding_ns;            /* when traced: see measure/private_clock.h */
	int64_t stall_ns;              /* when plain: stop it once, for so long */
	bool seeks_deadline;           /* no launch: see measure/clock_probe.h */
	int64_t await_core_ns;         /* first wait up to this long for unshared cores */
};

struct launch_report {
	bool started;
	int status; /* as from waitpid */
	int64_t start_ns;
	struct launch launch; /* all but round and start_s */
	double user_s, sys_s, max_rss_bytes, minor_faults, major_faults;
	bool counted, has_deadline;
	struct clock_report clock; /* if it ran on the corrected one */
	uint64_t counts[COUNTER_LIMIT];
	char survivor[64]; /* a process that outlived it and was killed */
	struct error note; /* why it was not started or not counted */
};

/* What lasts from one launch to the next. */
struct launcher {
	int output_fd, error_fd;
	struct quota quota;
	struct witness witness;
	double max_rss_bytes;      /* of the last launch */
	struct child_start *start; /* shared with the child */
	struct machine_mark {
		cpu_set_t cpus;
		int64_t at_ns, own_cpu_ns;
		struct cpu_times times;
	} mark;
};

/* Also blocks SIGCHLD, and makes this process quick to wake. */
int launcher_init(struct launcher *launcher, int output_fd, int error_fd, struct error *err);

/* In a forked child: takes the launcher's output and the usual signals. */
void launcher_enter_child(const struct launcher *launcher);

void launch_run(struct launcher *launcher, const struct program *program,
		const struct launch_order *order, struct launch_report *report);

#endif
