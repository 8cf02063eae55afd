/* How each test of a run is run. */
#ifndef RUN_OPTIONS_H
#define RUN_OPTIONS_H

#include "run/activity.h"
#include "script/plan.h"

struct test_options {
	int64_t epoch_ns;        /* when the run began */
	bool no_execute;         /* parse, then PASS */
	bool no_correction;      /* no pass may rest on subtracted delay */
	bool deflake;            /* any test that fails beside delay gets the experiment */
	bool skip_sleeps;        /* the clock jumps while a test only waits */
	bool impatient;          /* spend no time on waiting for interference to pass */
	struct strlist wrapper;  /* valgrind and its arguments */
	const struct plan *plan; /* `lull measure`'s, used instead of reading a file; or NULL */
	struct activities activities;
	const struct pairing *pairing; /* `lull compare`'s, or NULL */
	char *profile_folder;          /* for profiles of failed comparisons, or NULL */
};

#endif
