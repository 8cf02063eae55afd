/* How a run is run. */
#ifndef POOL_OPTIONS_H
#define POOL_OPTIONS_H

#include "record/result.h"
#include "run/options.h"

struct pool_options {
	struct test_options test;
	struct strictness strictness;
	unsigned jobs;         /* 0: from affinity and the cgroup's quota */
	unsigned max_failures; /* 0: no limit */
	unsigned stress;       /* run each test so many times under load; 0: once, without */
	float *times_s;    /* gets each test's time: negative if it failed, 0 if not run; or NULL */
	double max_time_s; /* 0: no limit */
	double max_wait_s; /* for foreign load to pass, over the whole run; negative: default */
};

#endif
