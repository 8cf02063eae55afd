/* Enters results in the run's record, and shows them as they come. */
#ifndef POOL_RECORDER_H
#define POOL_RECORDER_H

#include "console/console.h"
#include "pool/options.h"
#include "suite/suite.h"

/* Set the first five fields, and zero the rest. */
struct recorder {
	const struct test *tests;
	const struct pool_options *options;
	struct console *console;
	struct buf *shown;
	struct run_record *run;

	size_t selected;
	size_t owed; /* results still to come; a stress run has several for a test */
	size_t failures;
	size_t log_bytes[2]; /* of the tests that failed, at 1, and of the others */
};

/* Makes room in the record for every test. */
void recorder_open(struct recorder *recorder, size_t count);

/* Shows the heading. */
void recorder_announce(struct recorder *recorder, unsigned jobs);

/* Takes the result. Returns whether the test is to run again. */
bool recorder_enter(struct recorder *recorder, size_t test, struct result *result);

/* Marks the tests that did not run, and shows the summary. */
void recorder_close(struct recorder *recorder);

#endif
