/* PCRE2 patterns over bytes, with a limit on the work that one search may do. */
#ifndef BASE_REGEX_H
#define BASE_REGEX_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A zeroed struct holds no pattern. It keeps its last match. */
struct regex {
	pcre2_code *code;
	pcre2_match_data *match;
};

/* `options` are PCRE2's, such as PCRE2_MULTILINE. For a long subject add PCRE2_AUTO_CALLOUT, so
 * that a search of quadratic time meets the limit too. */
int regex_compile(struct regex *regex, const char *pattern, size_t length, uint32_t options,
		  struct error *err);

/* Searches from offset `from`. Returns 1 on a match, 0 on none, and -1 past the limit. */
int regex_search(const struct regex *regex, const char *subject, size_t length, size_t from,
		 struct error *err);

/* Where a group (0 is the whole) lay in the last match. False when it took no part. */
bool regex_group(const struct regex *regex, uint32_t group, size_t *start, size_t *end);

void regex_clear(struct regex *regex);

#endif
