/* What FileCheck says: compiler-style messages, then the input around the places they name. */
#ifndef CHECK_DIAGNOSTICS_H
#define CHECK_DIAGNOSTICS_H

#include "check/directives.h"

struct input_mark;

/* Set the first four fields and zero the rest. */
struct diagnostics {
	const struct check_options *options;
	const struct source *file, *input;
	struct buf *out;
	struct input_mark *marks;
	size_t mark_count, error_count;
};

/* A fault of the check file at this offset or, with SIZE_MAX, of the whole run. */
void diagnose_error(struct diagnostics *d, size_t offset, const char *message);

/* `range` holds no match; `matched` of a -COUNT's matches came before it. */
void diagnose_missing(struct diagnostics *d, const struct check *check, struct extent range,
		      long matched);
/* The check failed because of what is at `place` in the input, which `note` describes. */
void diagnose_failure(struct diagnostics *d, const struct check *check, const char *message,
		      struct extent place, const char *note);
/* Another place that bears on the last failure. Every `note` and remark must be a literal. */
void diagnose_note(struct diagnostics *d, const struct check *check, size_t offset,
		   const char *note);
/* Something that went well, for -v. */
void diagnose_remark(struct diagnostics *d, const struct check *check, const char *message,
		     struct extent place);

/* Adds the input, as the options ask, and releases the marks. */
void diagnostics_finish(struct diagnostics *d);

#endif
