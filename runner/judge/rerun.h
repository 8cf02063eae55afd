/* What to do after a run of a test that judges its own timing. Pure.
 *
 * A pass counts on the real clock and on the strict one, which never shows less than an idle
 * machine would. A failure counts without interference, and on the generous clock, which never
 * shows more. */
#ifndef JUDGE_RERUN_H
#define JUDGE_RERUN_H

#include "clock/corrected.h"

enum {
	TRY_LIMIT = 12
};

enum try_clock {
	TRY_PARALLEL, /* the real clock, among other tests */
	TRY_REAL,     /* the real clock, on reserved CPUs */
	TRY_STRICT,
	TRY_GENEROUS,
};

struct try_mode {
	enum try_clock clock;
	bool paced;
	bool assumes_sibling; /* a generous clock takes its cores to be shared throughout */
};

enum try_end {
	TRY_PASSED,
	TRY_FAILED, /* by its exit status, or by abort() */
	TRY_CRASHED,
	TRY_TIMED_OUT,
};

struct try_record {
	struct try_mode mode;
	enum try_end end;
	/* On the real clock, interference was measured. On the generous one, a core was more shared
	 * than the clock allowed for. */
	bool disturbed;
	struct clock_report clock;
};

enum rerun_action {
	RERUN_STANDS, /* the last try's result */
	RERUN_AGAIN,
	RERUN_UNDECIDED,
};

struct rerun {
	enum rerun_action action;
	struct try_mode mode; /* of the next try */
};

/* There is at least one try. Never asks for more than TRY_LIMIT. */
struct rerun rerun_choose(const struct try_record *tries, size_t count, bool may_correct);

/* The first try which showed that the test does not keep to the corrected clock, or NULL. */
const struct try_record *rerun_find_unfit(const struct try_record *tries, size_t count);

#endif
