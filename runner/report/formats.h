/* The writers of the report files. Each sees the run with its hosts filled in, and a failed write
 * shows in the stream's error flag. */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include "record/json_out.h"
#include "report/options.h"

#include <stdio.h>

/* The release of lit whose formats these follow. */
#define LIT_VERSION_JSON "[22,0,0]"

struct report {
	const struct report_options *options;
	const struct run_record *run;
	const struct result **results; /* those to report, in order of name */
	size_t count;
};

void json_write(FILE *file, const struct report *report);
void junit_write(FILE *file, const struct report *report);
void html_write(FILE *file, const struct report *report);
void markdown_write(FILE *file, const struct report *report);
void csv_write(FILE *file, const struct report *report);
void benchmark_write(FILE *file, const struct report *report);
void trace_write(FILE *file, const struct report *report);
void resultdb_write(FILE *file, const struct report *report);

#endif
