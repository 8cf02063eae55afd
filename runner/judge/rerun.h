/* What to do after a run of a test that judges its own timing. Pure.
 *
 * A pass counts on the real clock and on the strict one, which never shows less than an idle
 * machine would. A failure counts without interference, and on the generous clock, which never
 * shows more. */
#ifndef JUDGE_RERUN_H
#define JUDGE_RERUN_H

#include "clock/corrected.h"

enum {
	ATTEMPT_LIMIT = 12
};

enum attempt_clock {
	ATTEMPT_PARALLEL, /* the real clock, among other tests */
	ATTEMPT_REAL,     /* the real clock, on reserved CPUs */
	ATTEMPT_STRICT,
	ATTEMPT_GENEROUS,
};

struct attempt_mode {
	enum attempt_clock clock;
	bool paced;
	bool assumes_sibling; /* a generous clock takes its cores to be shared throughout */
};

enum attempt_end {
	ATTEMPT_PASSED,
	ATTEMPT_FAILED, /* by its exit status, or by abort() */
	ATTEMPT_CRASHED,
	ATTEMPT_TIMED_OUT,
};

struct attempt_record {
	struct attempt_mode mode;
	enum attempt_end end;
	/* On the real clock, interference was measured. On the generous one, a core was more shared
	 * than the clock allowed for. */
	bool disturbed;
	struct clock_report clock;
};

enum rerun_action {
	RERUN_STANDS, /* the last attempt's result */
	RERUN_AGAIN,
	RERUN_UNDECIDED,
};

struct rerun {
	enum rerun_action action;
	struct attempt_mode mode; /* of the next attempt */
};

/* There is at least one attempt. Never asks for more than ATTEMPT_LIMIT. */
struct rerun rerun_choose(const struct attempt_record *attempts, size_t count, bool may_correct);

/* The first attempt which showed that the test does not keep to the corrected clock, or NULL. */
const struct attempt_record *rerun_find_unfit(const struct attempt_record *attempts, size_t count);

#endif
