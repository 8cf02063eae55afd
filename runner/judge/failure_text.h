/* What a test's output tells about the kind of its failure. Pure. */
#ifndef JUDGE_FAILURE_TEXT_H
#define JUDGE_FAILURE_TEXT_H

#include <stdbool.h>

/* Whether two failed runs printed the same lines, in any order, apart from those that passing runs
 * print too. Numbers and paths differ between runs and do not count, unless they say where in the
 * source, or in which case, it failed. */
bool failure_text_is_alike(const char *first, const char *second, const char *passing);

/* Whether a sanitizer, or one of glibc's checks of the heap and the stack, has reported an error.
 */
bool failure_text_has_memory_error(const char *output);

#endif
