/* Small operations on NUL-terminated text. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buf.h"

#include <stdbool.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What follows the prefix, or NULL when text does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Moves *at past `expected` if that comes next. */
bool text_take(const char **at, const char *expected);
/* The same, but it first moves past any spaces and tabs. */
bool text_take_token(const char **at, const char *expected);
bool text_ends_with(const char *text, const char *suffix);
const char *text_skip_space(const char *text);
/* A copy of the first `length` bytes, without white space at either end. */
char *text_trimmed(const char *text, size_t length);

/* Reads text that is nothing but a decimal integer from min to max. */
bool text_to_long(const char *text, long min, long max, long *out);

/* Reads yes or no, true or false, on or off, 1 or 0, in any letter case. */
bool text_to_bool(const char *text, bool *out);

/* Edits (insert, delete, replace, swap) between two words, ignoring letter case. */
size_t text_distance(const char *a, const char *b);
/* The candidate that `word` is most likely a misspelling of, or NULL when none is near. */
const char *text_suggest(const char *word, const char *const *candidates, size_t count);

/* Appends word so that a shell, lull's or POSIX's, reads it back as one literal word. */
void text_add_quoted(struct buf *out, const char *word);

#endif
