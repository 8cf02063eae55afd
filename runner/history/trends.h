/* A history in words, for `lull history`. */
#ifndef HISTORY_TRENDS_H
#define HISTORY_TRENDS_H

#include "history/history.h"

struct trends_options {
	const char *machine; /* this machine's fingerprint, which is pointed out */
	bool show_all;       /* also the tests that measure nothing and always passed */
	bool suggest_bounds;
	bool changes; /* list the changes instead */
};

/* For each machine: each track's outcomes, trends and headroom, then the excused, the flaky, the
 * often inconclusive and the costliest ones. The tracks are in the history's order. */
void trends_add(struct buf *out, const struct track *const *tracks, size_t count,
		const struct trends_options *options);

#endif
