/* FileCheck's regular expressions, POSIX extended ones, rewritten in PCRE2's syntax. The two read
 * much of the same text differently: `\d` is the letter d, `[\n]` holds a backslash, and `[^a]`
 * never matches a newline. */
#ifndef CHECK_ERE_H
#define CHECK_ERE_H

#include "base/buf.h"
#include "base/error.h"

#include <stdbool.h>

/* Appends one group that captures nothing. Sets *spans_lines if it can match a newline. */
int ere_translate(const char *ere, struct buf *out, bool *spans_lines, struct error *err);

/* Appends a pattern that matches exactly these bytes. */
void ere_add_literal(struct buf *out, const char *bytes, size_t length);

#endif
