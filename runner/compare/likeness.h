/* Which texts are edits of which others. Pure. */
#ifndef COMPARE_LIKENESS_H
#define COMPARE_LIKENESS_H

#include "base/strlist.h"

#include <stdint.h>

#define NO_MATCH SIZE_MAX

/* Pairs texts with old ones, the most alike first and otherwise in order. Likeness is the share of
 * their runs of three bytes that two texts have in common, from 0 to 1, and a pair has at least
 * `least`. Returns the index of each text's old one, or NO_MATCH; the caller frees the array. */
size_t *likeness_match(const struct strlist *texts, const struct strlist *old_texts, double least);

#endif
