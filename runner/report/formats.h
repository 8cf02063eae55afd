/* The writers of the report files. Each sees the run with its hosts filled in, and a failed write
 * shows in the stream's error flag. */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include "record/json_out.h"
#include "report/options.h"

#include <stdio.h>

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

/* The same document as json_write gives. */
void json_put_run(struct json_out *out, const struct report *report);

#endif
