/* What the judge is given: one metric's values over all of a step's launches. Plain data. */
#ifndef JUDGE_SERIES_H
#define JUDGE_SERIES_H

#include "judge/finding.h"

/* Losing less than this part of its time does not count as being disturbed. */
#define DISTURBED_FRACTION 0.02
/* The resolution of /proc/stat, from which foreign use of a CPU is known. */
#define TICK_S 0.010

/* How interference acts on a metric. */
enum metric_kind {
	METRIC_WALL,     /* the launch's own wall time */
	METRIC_DURATION, /* a time that the test reported */
	METRIC_EFFORT,   /* CPU time or events: waiting adds nothing, but spinning does */
	METRIC_SWITCHES, /* context switches, to which others add the involuntary ones */
	METRIC_OPAQUE,   /* any other number that the test reported: the effect is unknown */
	METRIC_EXACT,    /* memory, page faults, a snippet's latency: none */
};

/* What lull.h saw during a region, over all the threads of its process. */
struct region {
	unsigned threads; /* 0: the value has no evidence of its own */
	float cpu_s, delay_s;
	float voluntary_switches, involuntary_switches;
};

struct observation {
	uint32_t launch; /* it never falls */
	bool invalid;
	double value;
	struct region region;
};

struct series {
	enum metric_kind kind;
	enum dimension dimension;
	struct observation *items;
	size_t count;
};

/* Whether a program's duration depends on the time of day, as when it spins or sleeps until a
 * deadline. Waiting for a CPU does not lengthen such a program, so it must not be subtracted. */
enum clock_use {
	CLOCK_USE_UNKNOWN,
	CLOCK_USE_NONE,
	CLOCK_USE_DEADLINE,
};

/* A step's launches, and which of them are being judged. */
struct evidence {
	const struct launch *launches;
	size_t launch_count;
	unsigned round;
	enum clock_use clock_use[2]; /* of the command, and of its baseline */
	bool no_correction;
	const char *obstacle;    /* to a correction on this machine, with its remedy; or NULL */
	unsigned earlier_rounds; /* that are taken together with it */
	bool large;              /* the program's memory does not fit in its own core's caches */
};

static inline bool evidence_covers(const struct evidence *evidence, const struct launch *launch)
{
	return launch->round <= evidence->round &&
	       launch->round + evidence->earlier_rounds >= evidence->round;
}

#endif
