#include "compare/old_suite.h"

#include "base/file.h"
#include "base/text.h"
#include "compare/likeness.h"
#include "script/parse.h"
#include "suite/discover.h"
#include "suite/paths.h"
#include "suite/probe.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A new test that is this much like a removed one counts as renamed. git uses the same share. */
#define RENAMED_LIKENESS 0.5

/* NAME=VALUE, where the value is paths between colons. A tool that only the user's tree has, such
 * as a virtual environment, serves both sides unless `always`. */
static char *map_setting(const struct trees *trees, const char *setting, bool always)
{
	const char *at = setting + strcspn(setting, "=");
	struct buf mapped = {0};

	buf_add(&mapped, setting, at - setting);
	while (*at) {
		char *part = xstrndup(at + 1, strcspn(at + 1, ":"));
		char *real = *part == '/' ? realpath(part, NULL) : NULL;
		char *old = trees_map(trees, part) ?: real ? trees_map(trees, real) : NULL;

		buf_printf(&mapped, "%c%s", *at,
			   old && (always || access(old, F_OK) == 0) ? old : part);
		at += 1 + strlen(part);
		free(part);
		free(real);
		free(old);
	}
	return buf_detach(&mapped);
}

static void map_environment(struct old_suite *old, const struct trees *trees)
{
	strlist_clear(&old->environment);
	for (char **entry = environ; *entry; entry++)
		strlist_adopt(&old->environment, map_setting(trees, *entry, false));
}

static void map_options(struct old_suite *old, const struct trees *trees,
			const struct suite_options *own)
{
	old->options = *own;
	old->options.parameters = old->options.path = (struct strlist){0};
	old->options.output_dir =
		own->output_dir ? path_join(own->output_dir, "lull-baseline") : NULL;
	old->options.verbosity = VERBOSITY_ERRORS;
	for (size_t i = 0; i < own->parameters.count; i++)
		strlist_adopt(&old->options.parameters,
			      map_setting(trees, own->parameters.items[i], true));
	for (size_t i = 0; i < own->path.count; i++) {
		char *folder = realpath(own->path.items[i], NULL) ?: xstrdup(own->path.items[i]);

		strlist_adopt(&old->options.path, trees_map(trees, folder) ?: xstrdup(folder));
		free(folder);
	}
}

/* A test that is new may be missing. A build folder may not, or all its tests would seem new. */
static int map_path(const struct trees *trees, const char *path, struct strlist *paths,
		    struct error *err)
{
	char *real = realpath(path, NULL), *old = real ? trees_map(trees, real) : NULL;
	int rc = 0;

	if (!real)
		rc = error_errno(err, "cannot find %s", path);
	else if (!old)
		rc = trees_check_inside(trees, path, err);
	else if (access(old, F_OK) == 0)
		strlist_add(paths, old);
	else if (path_is_folder(real) && !trees_track(trees, real))
		rc = error_set(err,
			       "the baseline has no %s; make it with --build, or if those tests "
			       "are new, `git add` them",
			       old);
	if (rc == 0)
		trees_add_moved(trees, real, paths);
	free(real);
	free(old);
	return rc;
}

/* Relative paths in -D and PATH then lead into the old tree too. */
static int discover_there(struct old_suite *old, const struct trees *trees,
			  const struct strlist *paths, struct error *err)
{
	char *here = getcwd(NULL, 0), *there = here ? trees_map(trees, here) : NULL,
	     **own = environ;
	int rc = 0;

	if (!here || ((!there || chdir(there) < 0) && chdir(trees->old_top) < 0))
		rc = error_errno(err, "cannot enter it");
	environ = old->environment.items;
	catalog_init(&old->catalog, &old->options);
	if (rc == 0 && paths->count)
		rc = discover_tests(&old->catalog, paths, err);
	environ = own;
	if (here && chdir(here) < 0)
		rc = error_errno(err, "cannot return to %s", here);
	free(here);
	free(there);
	return rc < 0 ? error_wrap(err, "in the baseline's tree %s", trees->old_top) : 0;
}

int old_suite_build(struct old_suite *old, struct trees *trees, const char *command,
		    struct error *err)
{
	map_environment(old, trees);
	return trees_build_old(trees, command, old->environment.items, err);
}

int old_suite_discover(struct old_suite *old, const struct trees *trees,
		       const struct suite_options *options, const struct strlist *own_paths,
		       struct error *err)
{
	struct strlist paths = {0};
	int rc = 0;

	map_environment(old, trees);
	map_options(old, trees, options);
	for (size_t i = 0; i < own_paths->count && rc == 0; i++)
		rc = map_path(trees, own_paths->items[i], &paths, err);
	if (rc == 0)
		rc = discover_there(old, trees, &paths, err);
	strlist_clear(&paths);
	return rc;
}

/* A test's file within its tree and, if `exact`, its build folder too: one file may have several.
 */
static char *key_of(const struct test *test, const char *top, bool exact)
{
	const char *folder = exact ? test->config->suite->exec_root : "";
	char *source = test_source(test);
	char *key = xasprintf("%s\n%s", text_after(source, top) ?: source,
			      text_after(folder, top) ?: folder);

	free(source);
	return key;
}

static struct test *find_old(const struct old_suite *old, const json_t *places,
			     const struct test *test, const char *top)
{
	const json_t *place = NULL;

	for (int exact = 1; exact >= 0 && !place; exact--) {
		char *key = key_of(test, top, exact);

		place = json_object_get(places, key);
		free(key);
	}
	return place ? &old->catalog.tests[json_integer_value(place)] : NULL;
}

static void pair_by_path(const struct old_suite *old, const struct trees *trees,
			 const struct catalog *catalog, const struct test **old_tests)
{
	json_t *places = json_object();

	for (size_t i = 0; i < 2 * old->catalog.count; i++) {
		char *key = key_of(&old->catalog.tests[i / 2], trees->old_top, i % 2);

		json_object_set_new_nocheck(places, key, json_integer((json_int_t)(i / 2)));
		free(key);
	}
	for (size_t i = 0; i < catalog->count; i++)
		old_tests[i] = find_old(old, places, &catalog->tests[i], trees->top);
	json_decref(places);
}

/* Tests with steps that one tree has and the other lacks. */
struct unpaired {
	size_t *places; /* in their catalog */
	size_t count;
	struct strlist texts; /* their paths and files */
};

static void add_unpaired(struct unpaired *unpaired, const struct catalog *catalog, size_t place)
{
	char *source = test_source(&catalog->tests[place]);
	struct buf text = {0};

	buf_add_text(&text, catalog->tests[place].path);
	file_read(source, SCRIPT_SIZE_LIMIT, &text, &(struct error){0});
	strlist_adopt(&unpaired->texts, buf_detach(&text));
	*APPEND(unpaired->places, unpaired->count) = place;
	free(source);
}

static void pair_renamed(struct old_suite *old, const struct catalog *catalog,
			 step_counter *count_steps, const struct test **old_tests)
{
	const struct test *tests = old->catalog.tests;
	bool *paired = xcalloc(old->catalog.count, sizeof(bool));
	struct unpaired added = {0}, gone = {0};

	for (size_t i = 0; i < catalog->count; i++) {
		if (old_tests[i])
			paired[old_tests[i] - tests] = true;
		else if (count_steps(&catalog->tests[i]))
			add_unpaired(&added, catalog, i);
	}
	for (size_t i = 0; i < old->catalog.count; i++)
		if (!paired[i] && count_steps(&tests[i]))
			add_unpaired(&gone, &old->catalog, i);
	size_t *matches = likeness_match(&added.texts, &gone.texts, RENAMED_LIKENESS);

	for (size_t i = 0; i < added.count && gone.places; i++) {
		if (matches[i] == NO_MATCH)
			continue;
		old_tests[added.places[i]] = &tests[gone.places[matches[i]]];
		paired[gone.places[matches[i]]] = true;
	}
	for (size_t i = 0; i < gone.count; i++)
		if (!paired[gone.places[i]])
			strlist_adopt(&old->gone, test_name(&tests[gone.places[i]]));
	free(matches);
	free(added.places);
	free(gone.places);
	strlist_clear(&added.texts);
	strlist_clear(&gone.texts);
	free(paired);
}

int old_suite_pair(struct old_suite *old, const struct trees *trees, const struct catalog *catalog,
		   step_counter *count_steps, const struct test **old_tests, struct error *err)
{
	if (workspace_prepare(&old->workspace, &old->catalog, err) < 0 ||
	    probe_features(&old->catalog, err) < 0)
		return error_wrap(err, "in the baseline's tree");
	pair_by_path(old, trees, catalog, old_tests);
	pair_renamed(old, catalog, count_steps, old_tests);
	return 0;
}

void old_suite_clear(struct old_suite *old)
{
	workspace_clear(&old->workspace);
	if (old->catalog.options)
		catalog_clear(&old->catalog);
	strlist_clear(&old->options.parameters);
	strlist_clear(&old->options.path);
	free(old->options.output_dir);
	strlist_clear(&old->environment);
	strlist_clear(&old->gone);
}
