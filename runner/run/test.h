/* One test's life in a worker process, from its file to its result. */
#ifndef RUN_TEST_H
#define RUN_TEST_H

#include "record/result.h"
#include "run/activity.h"
#include "run/broker.h"
#include "suite/suite.h"

struct test_options {
	int64_t epoch_ns;        /* when the run began */
	bool no_execute;         /* parse, then PASS */
	bool no_correction;      /* no pass may rest on subtracted delay */
	bool deflake;            /* any test that fails beside interference is timing-sensitive */
	bool impatient;          /* spend no time on waiting for interference to pass */
	struct strlist wrapper;  /* valgrind and its arguments */
	const struct plan *plan; /* `lull measure`'s, used instead of reading a file; or NULL */
	struct activities activities;
	const struct pairing *pairing; /* `lull compare`'s, or NULL */
	char *profile_folder;          /* for profiles of failed comparisons, or NULL */
};

/* Fills all of *out but suite, path, file and worker, which the main process knows. An
 * interrupted test is SKIPPED. No process of the test is left on return. */
void test_run(const struct test *test, const struct test_options *options, struct broker *broker,
	      struct result *out);

/* Reads a test file's plan into a zeroed one, which the caller clears either way. */
int test_read_plan(const struct test *test, bool comparing, struct plan *plan, struct error *err);

#endif
