/* Finds a pattern as POSIX does: the leftmost match, the longest there, and within it each piece
 * as long as the later ones allow. PCRE2's backtracking would take the first alternative instead,
 * so all of this rests on its DFA matcher. */
#ifndef CHECK_SEARCH_H
#define CHECK_SEARCH_H

#include "check/pattern.h"

/* Searches `range` of the input, whose ends count as those of a line, and sets the variables that
 * the pattern defines. Call pattern_substitute first. Returns 1 with *found set, 0 for no match,
 * and -1 past a limit. */
int search_pattern(const struct pattern *pattern, const struct source *input, struct extent range,
		   const struct variables *variables, struct extent *found, struct error *err);

#endif
