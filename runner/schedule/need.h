/* What a test asks of the scheduler, and the answers. Plain data. */
#ifndef SCHEDULE_NEED_H
#define SCHEDULE_NEED_H

#include "script/plan.h"

#include <sched.h>
#include <stdint.h>

struct need {
	unsigned cpus;    /* on distinct cores of one kind, or CPUS_ALL */
	bool alone;       /* none of this run's other tests may run meanwhile */
	int64_t rest_ns;  /* not before this long from now; other tests run in the meantime */
	int64_t quiet_ns; /* the longest wait for foreign load to pass, within the run's budget */
};

struct grant {
	cpu_set_t cpus; /* one for each reserved core; for CPUS_ALL, every usable CPU */
	bool quiet;     /* no foreign load was seen on them just before */
};

enum reply {
	REPLY_GRANTED,
	REPLY_TOO_FEW, /* the machine has fewer cores than were asked for */
	REPLY_OVERDUE, /* another lull kept one of the locks for the whole wait */
	REPLY_STOPPED, /* the run is being stopped */
};

#endif
