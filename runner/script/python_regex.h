/* Python's regular expressions and replacement templates, on PCRE2 and over bytes. */
#ifndef SCRIPT_PYTHON_REGEX_H
#define SCRIPT_PYTHON_REGEX_H

#include "base/buf.h"
#include "base/regex.h"

struct python_regex {
	char *pattern;
	struct buf needle;  /* every match contains it, so text without it needs no search */
	bool is_literal;    /* a match is the needle and nothing else */
	struct regex regex; /* compiled by the first search that needs it */
};

/* The one entry for this pattern, which lives as long as the process. */
NEVER_NULL struct python_regex *python_regex_get(const char *pattern);

/* Compiles a pattern for the caller alone. `options` are PCRE2's. */
int python_regex_compile(struct regex *regex, const char *pattern, uint32_t options,
			 struct error *err);

/* As regex_search. The match is in entry->regex. */
int python_regex_search(struct python_regex *entry, const char *subject, size_t length, size_t from,
			struct error *err);

/* Appends a template with \1, \g<name> and \n filled in from the last match in `subject`. Stops
 * early once `out` is longer than `limit`. */
int python_regex_fill(const struct regex *regex, const char *subject, const char *template,
		      size_t limit, struct buf *out, struct error *err);

#endif
