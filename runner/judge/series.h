/* What the judge is given: one metric's values over all of a step's launches. Plain data. */
#ifndef JUDGE_SERIES_H
#define JUDGE_SERIES_H

#include "clock/corrected.h"
#include "judge/constants.h"
#include "judge/finding.h"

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

/* How a launch is run. All but the first cost time, and are for when load leaves a doubt. */
enum launch_mode {
	LAUNCH_PLAIN,
	LAUNCH_CORRECTED, /* on the corrected clock */
	LAUNCH_PACED,     /* the same, with its threads kept in step */
	LAUNCH_MODE_COUNT,
};

/* What unmeasured runs have shown of a command. A zeroed struct knows nothing. */
struct traits {
	/* From a run on the corrected clock. */
	bool probed, several_tasks, waits_outside;
	enum bypass bypass;
	char bypass_name[CLOCK_NAME_BYTES];
	/* Waiting for a CPU does not lengthen a program that works until a time of day, so it must
	 * not be subtracted. Any that reads the clock may. */
	bool may_have_deadline;

	/* From a run that was stopped now and then. */
	bool stalled, spins;

	bool refuses[LAUNCH_MODE_COUNT]; /* it failed in that mode */
};

/* A step's launches, and the round of them that is being judged. */
struct evidence {
	const struct launch *launches;
	size_t launch_count;
	unsigned round;
	struct traits traits[2]; /* of the command, and of its baseline */
	bool no_correction;
	bool own_cores_only; /* launches beside a busy SMT sibling do not count */
	/* Why this machine has no record of waits for a CPU, and the remedy; or NULL. */
	const char *no_record;
};

static inline bool launch_shared_a_core(const struct launch *launch)
{
	return launch->core_share < OWN_CORE_SPEED;
}

static inline bool evidence_covers(const struct evidence *evidence, size_t launch, bool baseline)
{
	const struct launch *own = &evidence->launches[launch];

	return launch < evidence->launch_count && own->round == evidence->round &&
	       own->baseline == baseline &&
	       !(evidence->own_cores_only && launch_shared_a_core(own));
}

#endif
