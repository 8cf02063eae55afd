/* The main process's event loop: hands tests to workers, serves their requests for CPUs and locks,
 * and collects the results. */
#ifndef RUN_POOL_H
#define RUN_POOL_H

#include "console/console.h"
#include "run/outlet.h"
#include "run/test.h"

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

/* Runs the tests that are not excluded, in the order given, showing them and then the summary on
 * the console. Gives `run` one result for each test, in the same order, however the run ended;
 * but see run/cases.h.
 * Fails only when nothing could be started.
 *
 * Installs the handlers of exec/interrupt.h and leaves them. Console text that stdout did not take
 * stays in `outlet`: write the reports, and then call outlet_finish. */
int pool_run(const struct test *tests, size_t count, const struct pool_options *options,
	     struct console *console, struct outlet *outlet, struct run_record *run,
	     struct error *err);

#endif
