/* The experiment that decides whether a failure was the clock's doing. Pure.
 *
 * A failure stands unless the test passes every time on the corrected clock, and fails in the same
 * way every time that this clock is shown the failed run's delay again. The two arms differ in
 * nothing else. A bug that shows in a share p of runs, whatever the clock, survives with a chance
 * of about (p (1 - p))^4, which is 0.4% at most; the spare trial raises that to 1.2%.
 *
 * Other work also slows a program without making it wait: on the same core, or by leaving its
 * caches cold. A corrected trial that fails beside evidence of that is void, if the evidence covers
 * the time by which it was slower than one that passes. Noise only adds time, so one pass on the
 * strict clock shows that the test is fast enough, and the others then get a generous clock. */
#ifndef JUDGE_EXPERIMENT_H
#define JUDGE_EXPERIMENT_H

#include "clock/corrected.h"

enum {
	TRIALS_PER_ARM = 4,
	/* With the first run, and one to spare: for a replay that missed, a void trial, or to
	 * change the pacing. */
	TRIAL_LIMIT = 2 * TRIALS_PER_ARM + 2,
};

enum arm {
	ARM_FIRST,     /* the real clock */
	ARM_CORRECTED, /* the delay is taken out */
	ARM_REPLAYED,  /* the first run's delay is shown */
};

struct trial_mode {
	enum arm arm;
	bool paced;
	bool generous;      /* a part of its CPU time is taken out too */
	bool is_last;       /* if it passes, the failure is excused */
	double core_wait_s; /* the longest to wait for cores that nobody shares */
};

enum trial_end {
	TRIAL_PASSED,
	TRIAL_FAILED, /* by its exit status, abort() or an alarm */
	TRIAL_CRASHED,
	TRIAL_TIMED_OUT,
};

struct trial_record {
	struct trial_mode mode;
	enum trial_end end;
	bool fails_alike; /* as the first run did */
	struct clock_report clock;
	bool shared_core; /* other work was seen on a core while the test ran there */
	double core_wait_s;
};

enum experiment_state {
	EXPERIMENT_GOES_ON,
	EXPERIMENT_EXCUSES,
	/* The failure stands, because */
	STANDS_ALONE,        /* no delay makes a crash, a hang or a memory error right */
	STANDS_NO_TIME,      /* the test neither read a clock nor waited for a time */
	STANDS_NO_DELAY,     /* it was not delayed */
	STANDS_CORRECTED,    /* it fails with the delay taken out */
	STANDS_NOT_REPEATED, /* it passes when shown the delay */
	STANDS_OTHER_WAY,    /* it also fails in another way */
	STANDS_CLOCK_FAULT,  /* it crashes or hangs, but only on lull's clock */
	/* Or because it was delayed and no experiment is possible: */
	STANDS_BYPASS,
	STANDS_TOO_LARGE,
	STANDS_FORBIDDEN,
};

struct experiment_step {
	enum experiment_state state;
	struct trial_mode mode; /* of the next trial, while it goes on */
};

/* Whether a trial failed beside evidence that others slowed it. */
bool experiment_may_void(const struct trial_record *trial);

/* The first trial is the one that failed. Never asks for more than TRIAL_LIMIT in all. */
struct experiment_step experiment_next(const struct trial_record *trials, size_t count,
				       bool may_correct);

#endif
