/* Paths as lit resolves them, and what a folder holds. */
#ifndef SUITE_PATHS_H
#define SUITE_PATHS_H

#include "base/error.h"
#include "base/strlist.h"

/* An absolute path without `.`, `..` or repeated slashes; links are left alone. A relative one
 * starts at `folder`, or at the working directory when that is NULL. The caller frees it. */
char *path_absolute(const char *folder, const char *path);

/* The same with links resolved, where the path exists. */
char *path_real(const char *folder, const char *path);

bool path_is_folder(const char *path);

/* What follows `folder` and its slash in `path`: "" when they are equal, NULL when it is outside.
 */
const char *path_within(const char *folder, const char *path);

/* Sorted names. A broken link counts as a file, so that its test is seen to fail. Pipes and devices
 * do not. A zeroed struct is empty. */
struct listing {
	struct strlist files, folders;
};

int listing_read(struct listing *listing, const char *folder, struct error *err);
void listing_clear(struct listing *listing);

#endif
