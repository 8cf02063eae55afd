/* Splits tests among shards. Pure: machines with the same input agree. */
#ifndef SUITE_SHARD_H
#define SUITE_SHARD_H

#include <stddef.h>

/* Sets `shards`, from 0, one for each of `count` tests: the longest first, each to the shard with
 * the least time so far. A negative time is not known, and counts as the mean of the others; with
 * none known the tests are dealt out in turn. */
void shard_assign(const double *seconds, size_t count, unsigned shard_count, unsigned *shards);

#endif
