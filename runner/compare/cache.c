#include "compare/cache.h"

#include "base/draft.h"
#include "base/file.h"
#include "base/text.h"
#include "suite/paths.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
	OTHERS_KEPT = 2, /* of one checkout, beside the entry in use */
	DAYS_KEPT = 30,
	HASH_DIGITS = 8,
	RECIPE_LIMIT = 1 << 20,
};

static uint32_t hash_of(const char *text)
{
	uint32_t hash = 5381;

	for (; *text; text++)
		hash = hash * 33 + (unsigned char)*text;
	return hash;
}

static char *find_root(void)
{
	const char *cache = getenv("XDG_CACHE_HOME");

	return cache && *cache == '/' ? path_join(cache, "lull")
				      : xasprintf("%s/.cache/lull", getenv("HOME") ?: "");
}

int cache_check_place(const struct strlist *paths, struct error *err)
{
	char *named = find_root(), *root = path_real(NULL, named);
	int rc = 0;

	for (size_t i = 0; i < paths->count && rc == 0; i++) {
		char *path = path_real(NULL, paths->items[i]);

		if (path_within(path, root))
			rc = error_set(
				err,
				"the baseline would be kept in %s, among the tests of %s; set "
				"XDG_CACHE_HOME to a folder outside them",
				root, paths->items[i]);
		free(path);
	}
	free(root);
	free(named);
	return rc;
}

/* Whether lull made the folder. Sets when it was last used. */
static bool is_entry(const char *path, double *used_s)
{
	const char *dash = strrchr(path, '-');
	char *tree = path_join(path, "tree");
	struct stat status;
	bool made = dash && strlen(dash + 1) == HASH_DIGITS &&
		    strspn(dash + 1, "0123456789abcdef") == HASH_DIGITS && path_is_folder(tree) &&
		    lstat(path, &status) == 0 && S_ISDIR(status.st_mode);

	if (made)
		*used_s = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
	free(tree);
	return made;
}

static void remove_unless_held(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
		path_remove(path, &(struct error){0});
	fd_close(&fd);
}

struct candidate {
	char *path;
	double used_s;
};

static int latest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return (a->used_s < b->used_s) - (a->used_s > b->used_s);
}

/* `prefix` starts the names of the entries of the checkout at `top`. */
static void prune(const char *root, const char *prefix, const char *top, const char *in_use)
{
	struct candidate *found = NULL;
	struct listing listing = {0};
	size_t count = 0, own = 0;

	listing_read(&listing, root, &(struct error){0});
	for (size_t i = 0; i < listing.folders.count; i++) {
		struct candidate candidate = {path_join(root, listing.folders.items[i]), 0};

		if (is_entry(candidate.path, &candidate.used_s) &&
		    !path_within(candidate.path, top) && strcmp(candidate.path, in_use) != 0)
			*APPEND(found, count) = candidate;
		else
			free(candidate.path);
	}
	if (count)
		qsort(found, count, sizeof(*found), latest_first);
	for (size_t i = 0; i < count; i++) {
		bool is_own = text_after(path_name(found[i].path), prefix);

		if ((is_own && ++own > OTHERS_KEPT) ||
		    (double)time(NULL) - found[i].used_s > DAYS_KEPT * 86400.0)
			remove_unless_held(found[i].path);
		free(found[i].path);
	}
	free(found);
	listing_clear(&listing);
}

/* Another lull may prune the folder before this one has its lock. */
static int hold(struct cache_entry *entry, void (*waiting)(const char *tree), struct error *err)
{
	struct stat held, named;

	do {
		fd_close(&entry->lock);
		if (folder_create(entry->folder, err) < 0)
			return -1;
		entry->lock = open(entry->folder, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
		if (entry->lock < 0 || fstat(entry->lock, &held) < 0)
			return error_errno(err, "cannot open %s", entry->folder);
		if (flock(entry->lock, LOCK_EX | LOCK_NB) < 0) {
			waiting(entry->tree);
			flock(entry->lock, LOCK_EX);
		}
	} while (stat(entry->folder, &named) < 0 || named.st_ino != held.st_ino);
	futimens(entry->lock, NULL);
	return 0;
}

int cache_open(struct cache_entry *entry, const char *top, const char *commit, const char *build,
	       void (*waiting)(const char *tree), struct error *err)
{
	char *named = find_root();
	int rc = folder_create(named, err);
	char *root = path_real(NULL, named);
	char *prefix = xasprintf("%.100s-%08" PRIx32, path_name(top), hash_of(top));

	entry->recipe = xasprintf("%s\n%s\n", commit, build ?: "");
	entry->folder = xasprintf("%s/%s-%08" PRIx32, root, prefix, hash_of(entry->recipe));
	entry->tree = path_join(entry->folder, "tree");
	if (rc == 0)
		rc = hold(entry, waiting, err);
	if (rc == 0)
		prune(root, prefix, top, entry->folder);
	free(prefix);
	free(root);
	free(named);
	return rc < 0 ? error_wrap(err, "the baseline needs a tree; XDG_CACHE_HOME says where") : 0;
}

bool cache_take(const struct cache_entry *entry)
{
	char *path = path_join(entry->folder, "built");
	struct buf recipe = {0};
	struct stat tree;
	bool built = file_read(path, RECIPE_LIMIT, &recipe, &(struct error){0}) == 0 &&
		     strcmp(buf_text(&recipe), entry->recipe) == 0 &&
		     lstat(entry->tree, &tree) == 0 && S_ISDIR(tree.st_mode);

	unlink(path);
	buf_clear(&recipe);
	free(path);
	return built;
}

int cache_keep(const struct cache_entry *entry, struct error *err)
{
	char *path = path_join(entry->folder, "built");
	int rc = draft_replace(path, entry->recipe, strlen(entry->recipe), err);

	free(path);
	return rc;
}

void cache_close(struct cache_entry *entry)
{
	free(entry->folder);
	free(entry->tree);
	free(entry->recipe);
	fd_close(&entry->lock);
}
