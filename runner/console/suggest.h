/* EXPECT lines proposed from what was measured. */
#ifndef CONSOLE_SUGGEST_H
#define CONSOLE_SUGGEST_H

#include "record/result.h"

struct observed {
	const char *left;
	enum dimension dimension;
	bool is_ratio;
	double bound_low, bound_high; /* today's, whose sides the proposal keeps */
	double low, high;             /* finite: the range in which the figure was seen */
};

/* Appends "EXPECT: ...\n", with a bound that all of the range satisfies with room to spare. */
void suggest_line(struct buf *out, const struct observed *observed);

/* One proposal for each measured expectation. */
void suggest_for_run(struct buf *out, const struct run_record *run);

#endif
