/* Where baselines are kept between comparisons: one folder for each checkout, commit and build
 * command, which holds the `tree` and, once that is built, a file that says so.
 *
 * A tree is used as it is or removed, and never mended. So git writes only into a folder that lull
 * has just made. */
#ifndef COMPARE_CACHE_H
#define COMPARE_CACHE_H

#include "base/error.h"
#include "base/strlist.h"

#include <stdbool.h>

/* All owned. Start with a `lock` of -1. */
struct cache_entry {
	char *folder, *tree; /* real paths; the tree may not exist */
	char *recipe;        /* the commit and the build command */
	int lock;
};

/* Refuses a cache below one of the paths, where the kept trees' tests would be taken for the
 * user's. */
int cache_check_place(const struct strlist *paths, struct error *err);

/* Locks the entry, and removes old ones. `build` may be NULL. `waiting` is called before
 * lull waits for another comparison to end. */
int cache_open(struct cache_entry *entry, const char *top, const char *commit, const char *build,
	       void (*waiting)(const char *tree), struct error *err);

/* Whether the last build in the tree ended well. The tree then counts as unbuilt until cache_keep.
 */
bool cache_take(const struct cache_entry *entry);
int cache_keep(const struct cache_entry *entry, struct error *err);

void cache_close(struct cache_entry *entry);

#endif
