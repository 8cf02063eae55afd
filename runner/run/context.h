/* What the parts of one test's run share. */
#ifndef RUN_CONTEXT_H
#define RUN_CONTEXT_H

#include "judge/experiment.h"
#include "record/result.h"
#include "run/broker.h"
#include "run/options.h"
#include "shell/shell.h"
#include "suite/suite.h"

/* What failing commands leave for the decision to run the test again. */
struct lines_failure {
	int status;  /* as lit shows it: the exit status, or minus the signal */
	bool is_own; /* the test's own commands failed, and not a step */
};

struct context {
	const struct test *test;
	const struct test_options *options;
	const struct plan *plan;
	struct broker *broker;
	struct result *result;
	const char *source; /* the test's file; NULL unless it is a script */
	struct shell shell;
	bool holds_cpus;
	struct grant grant;
	bool judges_itself;        /* a failure of its own may get the experiment */
	const char *no_correction; /* why its clock may not be corrected; or NULL */
	bool skips_sleeps;
	struct trial_record trial;               /* this attempt, as far as it is known */
	struct corrected_clock clock;            /* of this attempt, if it has one */
	const struct corrected_clock *recording; /* of the failure that is being tested */
	struct lines_failure failure;
	bool keeps_leftovers; /* set by a last attempt whose daemons are to go on */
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

/* A step has had so many launches, and goes on for the sake of `awaited`: "a clear verdict". */
void context_tell_progress(const struct context *context, size_t launches, const char *awaited);

/* The test blocks until it has the CPUs that it needs, or with NULL its locks. */
void context_begin_wait(const struct context *context, const struct need *need);

/* It has stopped waiting, or has given up its CPUs. */
void context_end_wait(const struct context *context);

#endif
