/* The two trees of `lull compare`: the user's, and the baseline's. Nothing here writes to the
 * user's tree or repository, but for the user's own build command. */
#ifndef COMPARE_TREES_H
#define COMPARE_TREES_H

#include "base/strlist.h"
#include "compare/cache.h"

#include <time.h>

/* All owned. Start from TREES_INIT. */
struct trees {
	char *top, *old_top;   /* real paths */
	char *name, *old_name; /* for people */
	char *commit;          /* the baseline's; NULL for a tree that the user named */
	struct cache_entry kept;
	struct timespec old_build_began; /* on the clock of file times; zero without a build */
};

#define TREES_INIT                                                                                 \
	{                                                                                          \
		.kept.lock = -1                                                                    \
	}

/* Finds the merge base of `ref` and HEAD. It has no tree until trees_check_out. */
int trees_from_ref(struct trees *trees, const char *ref, struct error *err);
int trees_from_folder(struct trees *trees, const char *folder, struct error *err);

/* Holds a tree of the baseline's commit, in which nothing but `build` has run. `build` and
 * `waiting` are as for cache_open. */
int trees_check_out(struct trees *trees, const char *build, void (*waiting)(const char *tree),
		    struct error *err);

/* Runs a shell command at the top of a tree, with its output on stderr. */
int trees_build(const char *top, const char *command, char **environment, struct error *err);
/* The same in the baseline's tree, which is then kept for the next comparison. */
int trees_build_old(struct trees *trees, const char *command, char **environment,
		    struct error *err);

/* The same place in the old tree, which the caller frees; NULL for a path outside the user's. */
char *trees_map(const struct trees *trees, const char *absolute);

/* Refuses a path that has no place in the old tree. */
int trees_check_inside(const struct trees *trees, const char *path, struct error *err);

/* Whether git tracks the path, or something below it, in the user's tree. */
bool trees_track(const struct trees *trees, const char *absolute);

/* Adds the old tree's files that git says were moved to the path or below it, from elsewhere. */
void trees_add_moved(const struct trees *trees, const char *absolute, struct strlist *old_files);

void trees_clear(struct trees *trees);

#endif
