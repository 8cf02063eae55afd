/* A guess at the input that a failed pattern was meant to match. */
#ifndef CHECK_NEAREST_H
#define CHECK_NEAREST_H

#include "check/pattern.h"

/* The first part of a line, early in `range`, that the fewest edits turn into the pattern's
 * text, a regex standing for anything. False when more than half of that text would change. */
bool nearest_find(const struct pattern *pattern, const char *input, struct extent range,
		  struct extent *nearest);

#endif
