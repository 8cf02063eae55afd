#include "suite/discover.h"

#include "base/file.h"
#include "suite/format.h"
#include "suite/paths.h"
#include "suite/test_list.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The search below one path of the command line. */
struct search {
	struct catalog *catalog;
	struct strlist link_folders; /* where the links that led here lie, resolved */
	struct table links;          /* those followed so far */
	struct error *err;
};

static int search_folder(struct search *search, struct settings *settings, const char *path);

/* `files` is NULL when the path is that of a file. */
static int ask_format(struct search *search, const struct settings *settings, const char *path,
		      const struct strlist *files)
{
	return settings->format->find(&(struct site){search->catalog, settings, path, files},
				      search->err);
}

static int search_suite(struct search *search, struct known_suite *known, struct settings *settings,
			const char *path)
{
	if (known->being_searched) /* such as a build folder inside the sources */
		return 0;
	known->being_searched = true;
	int rc = search_folder(search, settings, path);

	known->being_searched = false;
	return rc;
}

/* Returns 1 when a suite starts in the folder, which is then searched if `wanted`. */
static int try_nested_suite(struct search *search, const char *folder, bool wanted)
{
	enum folder_role role = catalog_role(search->catalog, folder, search->err);

	if (role != ROLE_SUITE || !wanted)
		return role == ROLE_ERROR ? -1 : role == ROLE_SUITE;

	struct known_suite *known = catalog_suite(search->catalog, folder, search->err);

	return known && search_suite(search, known, known->root, "") == 0 ? 1 : -1;
}

/* A nested suite's site config lies in the build tree, so that is looked at first. */
static int search_subfolder(struct search *search, struct settings *parent, const char *path,
			    const char *source)
{
	const struct known_suite *known = known_suite_of(&parent->config);
	char *exec = path_join(known->suite.exec_root, path);
	int rc = 0;

	if (!known->borrows_source && strcmp(exec, source) != 0)
		rc = try_nested_suite(search, exec, true);
	free(exec);
	if (rc == 0)
		rc = try_nested_suite(search, source, !known->borrows_source);
	if (rc != 0)
		return rc < 0 ? -1 : 0;

	struct settings *settings = catalog_refine(search->catalog, parent, path, search->err);

	return settings ? search_folder(search, settings, path) : -1;
}

/* Follows a link unless it leads back above itself or above a link that led here. As each suite
 * follows a link only once, a web of links cannot make the search explode. */
static int search_link(struct search *search, struct settings *parent, const char *path,
		       const char *source, const struct stat *link)
{
	struct strlist *trail = &search->link_folders;
	char *target = path_real(NULL, source), *folder = path_folder(source);
	char *key = xasprintf("%p %jx %jx", (const void *)parent->config.suite,
			      (uintmax_t)link->st_dev, (uintmax_t)link->st_ino);
	bool follow = !table_get(&search->links, key);
	int rc = 0;

	strlist_adopt(trail, path_real(NULL, folder));
	for (size_t i = 0; i < trail->count; i++)
		follow = follow && !path_within(target, trail->items[i]);
	if (follow) {
		table_put(&search->links, key, target);
		rc = search_subfolder(search, parent, path, source);
	} else {
		free(target);
	}
	free(trail->items[--trail->count]);
	trail->items[trail->count] = NULL;
	free(key);
	free(folder);
	return rc;
}

static int consider_folder(struct search *search, struct settings *parent, const char *path)
{
	const struct suite *suite = parent->config.suite;
	const char *name = path_name(path), *output_dir = search->catalog->options->output_dir;

	if (!strcmp(name, "Output") || !strcmp(name, ".git") || !strcmp(name, ".svn") ||
	    settings_exclude(parent, path))
		return 0;

	char *source = path_join(suite->source_root, path);
	bool holds_output = (!parent->python && strcmp(source, suite->exec_root) == 0) ||
			    (output_dir && strcmp(source, output_dir) == 0);
	struct stat status;
	int rc = 0;

	if (lstat(source, &status) == 0 && S_ISLNK(status.st_mode))
		rc = search_link(search, parent, path, source, &status);
	else if (!holds_output)
		rc = search_subfolder(search, parent, path, source);
	free(source);
	return rc;
}

static int search_folder(struct search *search, struct settings *settings, const char *path)
{
	if (settings_are_standalone(settings))
		return 0;

	char *source = path_join(settings->config.suite->source_root, path);
	struct listing listing = {0};
	int rc = listing_read(&listing, source, search->err);

	if (rc == 0)
		rc = ask_format(search, settings, path, &listing.files);
	for (size_t i = 0; rc == 0 && i < listing.folders.count; i++) {
		char *folder = path_join(path, listing.folders.items[i]);

		rc = consider_folder(search, settings, folder);
		free(folder);
	}
	listing_clear(&listing);
	free(source);
	return rc;
}

/* Sets *root to the nearest folder at or above `path` where a suite starts; failing that, to the
 * highest with a lull.ini; failing that, to NULL. */
static int find_root(struct search *search, const char *path, char **root)
{
	char *folder = xstrdup(path);
	enum folder_role role;

	*root = NULL;
	for (;;) {
		role = path_is_folder(folder) ? catalog_role(search->catalog, folder, search->err)
					      : ROLE_PLAIN;
		if (role == ROLE_SUITE || role == ROLE_REFINES) {
			free(*root);
			*root = xstrdup(folder);
		}
		if (role == ROLE_SUITE || role == ROLE_ERROR || !folder[1])
			break;
		char *slash = strrchr(folder, '/');

		slash[slash == folder] = '\0';
	}
	free(folder);
	return role == ROLE_ERROR ? -1 : 0;
}

/* The settings of the folder that the first `length` bytes of the path name. */
static struct settings *descend(struct search *search, const struct known_suite *known,
				const char *path, size_t length)
{
	struct settings *settings = known->root;

	for (size_t end = 1; settings && end <= length; end++) {
		if (path[end] && path[end] != '/')
			continue;
		char *folder = xstrndup(path, end);

		settings = catalog_refine(search->catalog, settings, folder, search->err);
		free(folder);
	}
	return settings;
}

/* `path` is within the suite. Sets *why to the reason, should it have no tests. */
static int search_in_suite(struct search *search, struct known_suite *known, const char *path,
			   const char **why)
{
	char *source = path_join(known->suite.source_root, path);
	struct stat status;
	bool exists = stat(source, &status) == 0, is_folder = exists && S_ISDIR(status.st_mode);
	size_t length = is_folder ? strlen(path) : (size_t)(path_name(path) - path);
	struct settings *settings = NULL;
	int rc = 0;

	*why = !exists     ? "it does not exist"
	       : is_folder ? "no file in it has one of the suite's suffixes"
			   : "it is excluded, or lacks one of the suite's suffixes";
	if (exists && !(settings = descend(search, known, path, length - (length && !is_folder))))
		rc = -1;
	else if (is_folder && settings_are_standalone(settings))
		*why = "its config sets standalone_tests, so name each test's file";
	else if (is_folder)
		rc = search_suite(search, known, settings, path);
	else if (exists)
		rc = ask_format(search, settings, path, NULL);
	free(source);
	return rc;
}

/* A folder outside any suite stands for the suites directly inside it. */
static int search_for_suites(struct search *search, const char *folder, const char **why)
{
	struct listing listing = {0};
	int rc = listing_read(&listing, folder, search->err);

	*why = "there is no " INI_NAME " or lit.cfg in it or above it; `lull init` writes one";
	for (size_t i = 0; rc >= 0 && i < listing.folders.count; i++) {
		char *inner = path_join(folder, listing.folders.items[i]);

		rc = try_nested_suite(search, inner, true);
		free(inner);
	}
	listing_clear(&listing);
	return rc < 0 ? -1 : 0;
}

static int search_path(struct search *search, const char *path, const char **why)
{
	char *root;
	int rc = find_root(search, path, &root);

	if (rc == 0 && !root && path_is_folder(path))
		return search_for_suites(search, path, why);
	if (rc == 0) {
		if (!root)
			root = path_folder(path);

		struct known_suite *known = catalog_suite(search->catalog, root, search->err);

		rc = known ? search_in_suite(search, known, path_within(root, path), why) : -1;
	}
	free(root);
	return rc;
}

int discover_tests(struct catalog *catalog, const struct strlist *paths, struct error *err)
{
	for (size_t i = 0; i < paths->count; i++) {
		struct search search = {.catalog = catalog, .err = err};
		char *path = path_absolute(NULL, paths->items[i]);
		size_t before = catalog->count;
		const char *why = "";
		int rc = search_path(&search, path, &why);

		strlist_clear(&search.link_folders);
		table_clear(&search.links, free);
		free(path);
		if (rc < 0)
			return -1;
		if (catalog->count == before)
			strlist_adopt(&catalog->warnings,
				      xasprintf("no tests in %s: %s", paths->items[i], why));
	}
	return test_list_finish(catalog, err);
}
