/* A test that stands for several cases, as a shard of a GoogleTest program does in lit, gives way
 * to them once the run is over. */
#ifndef POOL_CASES_H
#define POOL_CASES_H

#include "record/result.h"

/* Adds a case, with its path in the suite, which it takes. An EXCLUDED one only says that the test
 * stands for its cases, even if it has none. */
struct part *cases_add(struct result *result, char *path, enum code code);

/* Puts each result's cases in its place. A failure that none of them accounts for stays too. */
void cases_unfold(struct run_record *run);

/* Removes what a format has added to a result: parts, metrics and a code of its own. */
void cases_forget(struct result *result);

#endif
