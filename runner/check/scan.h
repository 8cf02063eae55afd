/* A cursor over NUL-terminated text, for the parsers of this folder. */
#ifndef CHECK_SCAN_H
#define CHECK_SCAN_H

#include "base/text.h"

#include <string.h>

/* Steps over `expected` if it comes next. */
static inline bool scan_take(const char **at, const char *expected)
{
	const char *rest = text_after(*at, expected);

	if (rest)
		*at = rest;
	return rest;
}

static inline void scan_blanks(const char **at)
{
	*at += strspn(*at, " \t");
}

/* Steps over blanks, and then over `expected` if it comes next. */
static inline bool scan_token(const char **at, const char *expected)
{
	scan_blanks(at);
	return scan_take(at, expected);
}

#endif
