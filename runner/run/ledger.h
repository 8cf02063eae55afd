/* Enters results in the run's record, and shows them as they come. */
#ifndef RUN_LEDGER_H
#define RUN_LEDGER_H

#include "run/pool.h"

/* Set the first five fields, and zero the rest. */
struct ledger {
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
void ledger_open(struct ledger *ledger, size_t count);

/* Shows the heading. */
void ledger_announce(struct ledger *ledger, unsigned jobs);

/* Takes the result. Returns whether the test is to run again. */
bool ledger_enter(struct ledger *ledger, size_t test, struct result *result);

/* Marks the tests that did not run, and shows the summary. */
void ledger_close(struct ledger *ledger);

#endif
