/* Whether a program works to a deadline, going by an unmeasured launch that was stopped now and
 * then. Waiting for a CPU does not lengthen such a program, so its waits must not be subtracted.
 * Pure. */
#ifndef JUDGE_DEADLINE_H
#define JUDGE_DEADLINE_H

#include "judge/finding.h"

/* What the plain launches of one side have taken. */
struct usual_times {
	double wall_s;              /* the least */
	double cpu_s, median_cpu_s; /* on a core of its own; the first is the least */
	double asleep_s;            /* the least time neither running nor waiting for a CPU */
	/* If so, a small CPU time may be all that it got before its deadline. */
	bool is_always_preempted;
};

struct usual_times deadline_usual_times(const struct launch *launches, size_t count, bool baseline);

enum deadline {
	DEADLINE_NONE,
	DEADLINE_POSSIBLE, /* it slept less, or ended before it could be stopped often enough */
	DEADLINE_SPINS,    /* it used less CPU time */
};

/* `stopped` stood still for `stopped_s` in all, in `stops` out of the `planned`. */
enum deadline deadline_find(const struct usual_times *usual, const struct launch *stopped,
			    double stopped_s, unsigned stops, unsigned planned);

#endif
