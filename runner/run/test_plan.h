/* A test file's plan. */
#ifndef RUN_TEST_PLAN_H
#define RUN_TEST_PLAN_H

#include "script/plan.h"
#include "suite/suite.h"

/* Reads a test file's plan into a zeroed one, which the caller clears either way. */
int test_read_plan(const struct test *test, bool comparing, struct plan *plan, struct error *err);

#endif
