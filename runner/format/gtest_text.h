/* What a GoogleTest program prints and writes: its list of cases, its log and its report. Pure. */
#ifndef FORMAT_GTEST_TEXT_H
#define FORMAT_GTEST_TEXT_H

#include "base/code.h"
#include "base/strlist.h"
#include "exec/capture.h"

/* Adds "SUITE.CASE" for each case in the output of --gtest_list_tests. False when the text leaves
 * doubt, as odd names and the program's own lines do. */
bool gtest_read_list(const char *text, size_t length, struct strlist *names);

bool gtest_is_disabled(const char *name);
bool gtest_share_suite(const char *name, const char *other);

/* Adds the pattern that selects the case in --gtest_filter. */
void gtest_add_pattern(struct buf *filter, const char *name);

/* Whether that pattern selects `other` too: a filter cannot spell every character. */
bool gtest_pattern_selects(const char *name, const char *other);

/* "SUITE/CASE" below `folder`, which the caller frees. */
char *gtest_case_path(const char *folder, const char *name);

/* Why a case skipped itself or failed, from its output, in one line that the caller frees. */
char *gtest_reason(const char *output, enum code code);

/* A case in a JSON report. */
struct reported_case {
	char *name;
	enum code code;     /* PASS, FAIL, SKIPPED, or UNRESOLVED when it did not complete */
	bool never_started; /* it is SKIPPED, since the program's set-up skipped or failed */
	char *failures;     /* their messages */
	double elapsed_s;
};

/* A zeroed struct is empty. */
struct gtest_report {
	struct reported_case *cases; /* without the disabled ones */
	size_t count;
	long long seed;
};

/* False when the text is no such report. */
bool gtest_read_report(struct gtest_report *report, const char *text, size_t length);
void gtest_report_clear(struct gtest_report *report);

enum case_state {
	CASE_UNSEEN,
	CASE_RUNNING,
	CASE_PASSED,
	CASE_SKIPPED,
	CASE_FAILED,
};

struct logged_case {
	const char *name;
	size_t tag; /* the caller's */
	enum case_state state;
	double elapsed_s;
	bool is_suspect; /* its suite failed outside the cases */
	struct capture output;
};

/* Follows the log as it comes, in bounded memory. Set the cases, and zero the rest. */
struct gtest_log {
	struct logged_case *cases; /* in the order of their names */
	size_t count;
	struct logged_case *current;
	size_t starts;          /* of cases, so far */
	bool summed_up;         /* it has printed its closing count of failed cases */
	bool has_strays;        /* something went wrong that belongs to no suite */
	bool ends_in_suite;     /* between its cases */
	struct buf suite;       /* "SUITE.", while one is running */
	struct capture between; /* what belongs to no case, less GoogleTest's headings */
	struct buf line;
};

/* For qsort. */
int gtest_compare_cases(const void *a, const void *b);

void gtest_log_add(struct gtest_log *log, const char *bytes, size_t length);
/* Call after the last bytes. A suite that has not ended is then suspect. It frees what the log
 * itself holds, but no output. */
void gtest_log_end(struct gtest_log *log);

#endif
