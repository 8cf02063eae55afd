/* One test's life in a worker process, from its file to its result. */
#ifndef RUN_TEST_H
#define RUN_TEST_H

#include "record/result.h"
#include "run/broker.h"
#include "run/options.h"
#include "suite/suite.h"

/* Fills all of *out but suite, path, file and worker, which the main process knows. An
 * interrupted test is SKIPPED. No process of the test is left on return. */
void test_run(const struct test *test, const struct test_options *options, struct broker *broker,
	      struct result *out);

#endif
