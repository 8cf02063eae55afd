/* What a supervisor is told to launch, and what it reports. */
#ifndef SUPERVISOR_ORDER_H
#define SUPERVISOR_ORDER_H

#include "counters/counters.h"
#include "judge/series.h"
#include "supervisor/stall.h"

/* Plain data, as is the report: both cross from one process to another. */
struct launch_order {
	bool baseline;
	cpu_set_t cpus;
	struct event_list events;
	enum launch_mode mode;
	bool inspects, adopts_servers; /* on the corrected clock */
	struct stall_plan stall;
	bool awaits_orphans;   /* the launch lasts until the last of its processes ends */
	int64_t await_core_ns; /* first wait up to this long for unshared cores */
};

struct launch_report {
	bool started;
	int status; /* as from waitpid */
	int64_t start_ns;
	struct launch launch; /* all but round and start_s */
	double user_s, sys_s, max_rss_bytes, minor_faults, major_faults;
	unsigned stops; /* that the order's plan led to */
	double stopped_s;
	double core_wait_s;
	bool counted;
	struct clock_report clock; /* if it ran on the corrected one */
	uint64_t counts[COUNTER_LIMIT];
	char survivor[64]; /* a process that was still running, and was killed */
	struct error note; /* why it was not started or not counted */
};

#endif
