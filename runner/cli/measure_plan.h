/* The plan that the flags of `lull measure` stand for. */
#ifndef CLI_MEASURE_PLAN_H
#define CLI_MEASURE_PLAN_H

#include "script/plan.h"
#include "script/scan.h"

/* All owned. Any text may name the scan's variable. */
struct request {
	struct strlist commands, baselines;
	struct strlist settings; /* keyword and value, in turn */
	struct strlist metrics;
	struct scan scan;
	char *snippet;
	const char *cpus;
	bool expects;
};

/* Adds a step for each command, baseline and point. Without a baseline, the first command is that
 * of the others. Clear the plan either way. */
int request_make_plan(struct request *request, struct plan *plan, struct error *err);

void request_clear(struct request *request);

#endif
