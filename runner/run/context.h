/* What the parts of one test's run share. */
#ifndef RUN_CONTEXT_H
#define RUN_CONTEXT_H

#include "exec/shell.h"
#include "judge/rerun.h"
#include "measure/surroundings.h"
#include "run/test.h"

/* What a failing stretch leaves for the decision to rerun. */
struct lines_failure {
	int status;          /* as lit shows it: the exit status, or minus the signal */
	bool watched;        /* the test judges itself, and this was its own failure or timeout */
	struct error excuse; /* the interference that was measured; empty for none */
};

struct context {
	const struct test *test;
	const struct test_options *options;
	const struct plan *plan;
	struct broker *broker;
	struct result *result;
	const char *source; /* the test's file; NULL unless it is a script */
	struct shell shell;
	struct surroundings surroundings; /* of the step that is running */
	bool holds_cpus;
	struct grant grant;
	bool judges_itself; /* it is timing-sensitive, or is taken to be once it fails */
	bool may_correct;   /* as far as is known, it can run on the corrected clock */
	unsigned rerun;     /* tries so far that did not stand */
	struct try_mode mode;
	struct corrected_clock clock; /* of this try */
	struct lines_failure failure;
	bool keeps_leftovers; /* set by a last try whose daemons are to go on */
};

/* Sets the result's code and reason; a line above 0 is named before the reason. Returns -1. */
PRINTF_LIKE(4)
int context_conclude(struct context *context, enum code code, unsigned line, const char *format,
		     ...);

/* The same for a command that did not succeed. */
int context_conclude_outcome(struct context *context, const struct outcome *outcome);

/* Adds a warning, once. */
void context_warn(struct context *context, const char *warning);

/* Reserves CPUs, off the test's clock. Returns -1, having concluded, when there are none. */
int context_reserve(struct context *context, const struct need *need);
void context_release(struct context *context);

#endif
