/* JUnit's names for the tests. They are lit's, but no two tests share them: a dashboard would keep
 * only one of the two. */
#ifndef REPORT_CASE_NAMES_H
#define REPORT_CASE_NAMES_H

#include "record/result.h"

struct case_name {
	char *suite, *class_name, *name; /* legible */
};

/* One for each of the run's results, in their order. */
struct case_name *case_names_of(const struct run_record *run);
void case_names_free(struct case_name *names, size_t count);

#endif
