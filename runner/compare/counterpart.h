/* Which step of a test's older version is the same as each of its steps. Pure. */
#ifndef COMPARE_COUNTERPART_H
#define COMPARE_COUNTERPART_H

#include "compare/likeness.h"
#include "script/plan.h"

/* For each action of `plan`, the index of one of `old`, or NO_MATCH. Steps pair up by how alike
 * their commands are written, until one version has none left; their points pair up by value. The
 * caller frees the array. */
size_t *counterparts_find(const struct plan *plan, const struct plan *old);

#endif
