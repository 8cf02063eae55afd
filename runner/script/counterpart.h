/* Which step of a test's older version is the same as each of its steps. Pure. */
#ifndef SCRIPT_COUNTERPART_H
#define SCRIPT_COUNTERPART_H

#include "script/plan.h"

#include <stdint.h>

#define NO_COUNTERPART SIZE_MAX

/* For each action of `plan`, the index of one of `old`. Steps are the same when they are written
 * alike, at the same point of a scan. Of the others, one is taken for an edit of an old step when
 * both versions have equally many, in order. The caller frees the array. */
size_t *counterparts_find(const struct plan *plan, const struct plan *old);

#endif
