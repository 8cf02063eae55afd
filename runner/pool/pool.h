/* The main process's event loop: hands tests to workers, serves their requests for CPUs and locks,
 * and collects the results. */
#ifndef POOL_POOL_H
#define POOL_POOL_H

#include "console/console.h"
#include "pool/options.h"
#include "pool/printer.h"
#include "suite/suite.h"

/* Runs the tests that are not excluded, in the order given, showing them and then the summary on
 * the console. Gives `run` one result for each test, in the same order, however the run ended;
 * but see pool/cases.h.
 * Fails only when nothing could be started.
 *
 * Installs the handlers of exec/interrupt.h and leaves them. Console text that stdout did not take
 * stays in `printer`: write the reports, and then call printer_finish. */
int pool_run(const struct test *tests, size_t count, const struct pool_options *options,
	     struct console *console, struct printer *printer, struct run_record *run,
	     struct error *err);

#endif
