/* Lines that a pattern misses only for how a figure is written, as "avg 9.1 ms" by a pattern for
 * "avg 200 us". They tend to be the slow ones. Pure. */
#ifndef SAMPLES_NEAR_RECORD_H
#define SAMPLES_NEAR_RECORD_H

#include "base/regex.h"

/* A match, and in it a group's figure with the unit that follows. All borrowed. */
struct model_record {
	const char *match, *match_end;
	const char *figure, *figure_end;
	uint32_t group;
};

/* The first of the lines in which the group would match if the model's figure stood in place of
 * the line's own, or NULL. A model with no word beside its figure finds none: it fits any line. */
const char *near_record_find(const struct regex *regex, const struct model_record *model,
			     const char *lines, const char *end);

#endif
