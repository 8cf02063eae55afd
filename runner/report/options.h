/* Which files a run leaves behind. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include "record/result.h"

/* Borrowed paths; NULL means not wanted. */
struct report_options {
	const char *json;                  /* -o */
	const char *junit;                 /* --xunit-xml-output, --junit */
	const char *html;                  /* --html */
	const char *markdown;              /* --markdown, which is added to */
	const char *csv;                   /* --csv */
	const char *benchmark;             /* --benchmark-json */
	const char *trace;                 /* --time-trace-output */
	const char *resultdb;              /* --resultdb-output */
	const char *history;               /* --history */
	bool junit_properties, junit_file; /* --junit-properties, --junit-file */
	bool failures_only;                /* --report-failures-only */
	bool unique_names;                 /* --use-unique-output-file-name */
	struct strictness strictness;
};

#endif
