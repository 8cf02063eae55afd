/* Whether a sibling that the kernel does not show comes and goes, or is always there. One that is
 * always there is no interference: bounds for this machine were set beside it. Pure. */
#ifndef JUDGE_SHARING_H
#define JUDGE_SHARING_H

#include <stdbool.h>

/* Older readings count for less. A zeroed struct has none. */
struct sharing {
	double last_s;             /* when the last was taken */
	double seen_s, unshared_s; /* the time that they cover, and the part without a sibling */
	unsigned streak;           /* the latest readings that found none */
};

/* Under load the sibling may be one of this machine's own CPUs, so only readings on the idle
 * machine can make it steady. */
void sharing_add(struct sharing *sharing, double now_s, bool is_unshared, bool is_idle);
bool sharing_is_steady(const struct sharing *sharing, double now_s);

#endif
