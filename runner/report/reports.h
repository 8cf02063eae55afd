/* The files that a run leaves behind. */
#ifndef REPORT_REPORTS_H
#define REPORT_REPORTS_H

#include "report/options.h"

/* Refuses a path that could not be written, without changing what is there. */
int reports_check(const struct report_options *options, struct error *err);

/* Writes each report atomically. One that fails does not stop the others. */
int reports_write(const struct report_options *options, const struct run_record *run,
		  struct error *err);

#endif
