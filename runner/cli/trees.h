/* The two trees of `lull compare`: the user's, and the one that it is compared with. */
#ifndef CLI_TREES_H
#define CLI_TREES_H

#include "base/error.h"

#include <stdbool.h>

/* All owned. Start from TREES_INIT. */
struct trees {
	char *top, *old_top;   /* real paths */
	char *name, *old_name; /* for people */
	int lock;              /* of a kept tree, or -1 */
};

#define TREES_INIT                                                                                 \
	{                                                                                          \
		.lock = -1                                                                         \
	}

/* Checks out the merge base of `ref` and HEAD in a tree that is kept for this checkout, and holds
 * it. Nothing in the user's repository is written. */
int trees_from_ref(struct trees *trees, const char *ref, struct error *err);

int trees_from_folder(struct trees *trees, const char *folder, struct error *err);

/* The same place in the old tree, which the caller frees; NULL for a path outside the user's. */
char *trees_map(const struct trees *trees, const char *absolute);

/* Whether git tracks the path, or something below it, in the user's tree. */
bool trees_track(const char *path);

/* Runs a shell command at the top of a tree, with its output on stderr. */
int trees_build(const char *top, const char *command, struct error *err);

void trees_clear(struct trees *trees);

#endif
