/* CMake's regular expressions, which are older and smaller than PCRE2's. Pure. */
#ifndef FORMAT_CMAKE_REGEX_H
#define FORMAT_CMAKE_REGEX_H

#include "base/buf.h"

/* Adds the PCRE2 pattern that means the same, given PCRE2_DOTALL. Returns NULL, or why CMake
 * cannot compile the text. `group_limit` is how many pairs of parentheses that CMake allows. */
const char *cmake_regex_translate(struct buf *out, const char *text, unsigned group_limit);

#endif
