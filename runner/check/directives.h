/* The directives of a check file, and those that the command line adds. */
#ifndef CHECK_DIRECTIVES_H
#define CHECK_DIRECTIVES_H

#include "check/pattern.h"

enum check_kind {
	CHECK_PLAIN,
	CHECK_NEXT,
	CHECK_SAME,
	CHECK_EMPTY,
	CHECK_LABEL,
	CHECK_DAG,
	CHECK_NOT,
};

struct check {
	enum check_kind kind;
	long count;    /* of matches in a row: 1 but for -COUNT */
	char *name;    /* as written: "CHECK-NEXT" */
	size_t offset; /* of the pattern in the check file */
	bool implicit; /* from --implicit-check-not, and so without an offset */
	struct pattern pattern;
};

/* A zeroed struct is empty. It owns all that it points to. */
struct checks {
	struct check *items, *implicit_nots;
	size_t count, implicit_count;
	struct variables variables;
};

/* Whether it moves through the input in order, as all but -DAG and -NOT do. */
bool check_is_ordered(const struct check *check);

/* On failure *error_offset is the place in the file, or SIZE_MAX when the fault has none.
 * Clear `out` even then. */
int checks_parse(struct checks *out, const struct source *file, const struct check_options *options,
		 size_t *error_offset, struct error *err);
void checks_clear(struct checks *checks);

#endif
