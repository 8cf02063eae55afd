/* Asks ctest for the tests of a build folder. */
#include "base/file.h"
#include "base/text.h"
#include "format/child.h"
#include "format/ctest.h"
#include "suite/host.h"
#include "suite/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define SENSITIVE_LABEL "timing-sensitive"
#define LONGEST_TIMEOUT_S 1e9

enum {
	SETTINGS_SIZE_LIMIT = 64 << 20
};

/* The catalog keeps it. */
struct build {
	struct catalog *catalog;
	struct known_suite *known;
	double timeout_s; /* for tests without one */
	struct ctest_entry *entries;
	size_t count;
	struct table kinds;   /* by their properties, as text */
	struct table batches; /* the first entry of each kind and command */
};

static void free_kind(void *pointer)
{
	struct ctest_kind *kind = pointer;

	ctest_properties_clear(&kind->properties);
	free(kind->problem);
	free(kind);
}

static void leave_alone(void *pointer __attribute__((unused)))
{
}

static void free_build(void *pointer)
{
	struct build *build = pointer;

	for (size_t i = 0; i < build->count; i++) {
		free(build->entries[i].name);
		strlist_clear(&build->entries[i].argv);
		strlist_clear(&build->entries[i].program);
		node_clear(&build->entries[i].node);
	}
	free(build->entries);
	table_clear(&build->kinds, free_kind);
	table_clear(&build->batches, leave_alone);
	free(build);
}

/* The rest of the line that starts with `key` in one of CMake's files, or NULL. */
static char *read_setting(const char *folder, const char *name, const char *key)
{
	char *path = path_join(folder, name), *line = xasprintf("\n%s", key);
	struct buf text = {0};
	struct error ignored;

	file_read(path, SETTINGS_SIZE_LIMIT, &text, &ignored);
	const char *found = strstr(buf_text(&text), line);
	const char *rest = found ? found + strlen(line) : NULL;
	char *value = rest ? text_trimmed(rest, strcspn(rest, "\n")) : NULL;

	buf_clear(&text);
	free(line);
	free(path);
	return value;
}

/* With the ctest of the CMake that made the folder, where that is still there. */
static json_t *ask_ctest(const char *folder, const char *configuration, struct error *err)
{
	char *own = read_setting(folder, "CMakeCache.txt", "CMAKE_CTEST_COMMAND:INTERNAL=");
	struct strlist argv = {0}, env = {0};
	struct buf text = {0}, wide = {0};
	json_t *listing = NULL;

	strlist_add(&argv, own && access(own, X_OK) == 0 ? own : "ctest");
	strlist_add(&argv, "--show-only=json-v1");
	if (configuration) {
		strlist_add(&argv, "-C");
		strlist_add(&argv, configuration);
	}
	host_add_missing_variables(&env);
	if (child_ask(&argv, &env, folder, &text, err) == 0) {
		/* Scripts that it includes may print first. */
		const char *start = strstr(buf_text(&text), "{\n  \"backtraceGraph\"");

		listing = json_loads(start ? start : buf_text(&text), JSON_DISABLE_EOF_CHECK, NULL);
		if (!listing)
			error_format(err, "ctest printed no list; CMake 3.14 or later is needed");
	}
	/* From here on a character stands for a byte, as in the bridge's replies. */
	char *compact = listing ? json_dumps(listing, JSON_COMPACT) : NULL;

	json_decref(listing);
	python_widen(&wide, compact, compact ? strlen(compact) : 0);
	listing = json_loads(buf_text(&wide), 0, NULL);
	free(compact);
	buf_clear(&wide);
	buf_clear(&text);
	strlist_clear(&env);
	strlist_clear(&argv);
	free(own);
	return listing;
}

static struct ctest_kind *new_kind(struct build *build, const json_t *list)
{
	struct ctest_kind *kind = xcalloc(1, sizeof(*kind));
	struct ctest_properties *properties = &kind->properties;
	const struct suite_options *options = build->catalog->options;
	struct error err;

	kind->settings = catalog_bare_settings(build->catalog, build->known);

	struct config *config = &kind->settings->config;

	host_whole_environment(options, &config->environment);
	if (ctest_read_properties(properties, list, &err) < 0 ||
	    ctest_change_environment(properties, &config->environment, &err) < 0)
		kind->problem = xstrdup(err.text);

	char *folder = path_absolute(build->known->suite.source_root,
				     properties->folder ? properties->folder : "");

	free(properties->folder);
	properties->folder = folder;
	strlist_add_all(&config->labels, &properties->labels);
	config->timeout_s = properties->timeout_s >= 0
				    ? MIN(properties->timeout_s, LONGEST_TIMEOUT_S)
			    : options->timeout_given ? options->timeout_s
						     : build->timeout_s;
	return kind;
}

static const struct ctest_kind *find_kind(struct build *build, json_t *list)
{
	for (size_t i = json_array_size(list); i-- > 0;) {
		const char *name =
			json_string_value(json_object_get(json_array_get(list, i), "name"));

		if (name && strcmp(name, "DEF_SOURCE_LINE") == 0)
			json_array_remove(list, i);
	}
	char *key = json_is_array(list) ? json_dumps(list, JSON_COMPACT) : xstrdup("");
	struct ctest_kind *kind = table_get(&build->kinds, key);

	if (!kind)
		table_put(&build->kinds, key, kind = new_kind(build, list));
	free(key);
	return kind;
}

/* Sets `case_name` and `program` when the command selects exactly one case, as those of
 * gtest_discover_tests do. */
static void find_case(struct ctest_entry *entry)
{
	size_t filters = 0;

	for (size_t i = 0; i < entry->argv.count; i++) {
		const char *name = text_after(entry->argv.items[i], "--gtest_filter=");

		filters += name != NULL;
		if (name && i && strchr(name, '.') && !strpbrk(name, "*?:-"))
			entry->case_name = name;
		else
			strlist_add(&entry->program, entry->argv.items[i]);
	}
	if (filters != 1)
		entry->case_name = NULL;
}

static bool is_ordinary(const struct ctest_kind *kind)
{
	const struct ctest_properties *p = &kind->properties;

	return !kind->problem && !p->disabled && !p->will_fail && !p->serial && p->processors < 2 &&
	       !p->locks.count && !p->required_files.count && !p->pass.texts.count &&
	       !p->fail.texts.count;
}

static const void *batch_key(struct build *build, struct ctest_entry *entry)
{
	struct buf key = {0};

	find_case(entry);
	if (!entry->case_name || !is_ordinary(entry->kind))
		return NULL;
	buf_printf(&key, "%p", (const void *)entry->kind);
	for (size_t i = 0; i < entry->program.count; i++) {
		buf_add_char(&key, ' ');
		text_add_quoted(&key, entry->program.items[i]);
	}
	void *first = table_get(&build->batches, key.data);

	if (!first)
		table_put(&build->batches, key.data, first = entry);
	buf_clear(&key);
	return first;
}

/* Two programs may have a case of the same name, and reports must tell them apart. */
static char *unique_path(json_t *uses, const char *name)
{
	json_int_t use = json_integer_value(json_object_get(uses, name)) + 1;

	json_object_set_new_nocheck(uses, name, json_integer(use));
	return use > 1 ? xasprintf("%s (%lld)", name, (long long)use) : xstrdup(name);
}

static int add_tests(struct build *build, struct error *err)
{
	json_t *uses = json_object();
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < build->count; i++) {
		struct ctest_entry *entry = &build->entries[i];
		const struct ctest_properties *properties = &entry->kind->properties;
		struct test test = {
			.format = &ctest_format,
			.path = unique_path(uses, entry->name),
			.file = entry->argv.count ? entry->argv.items[0] : properties->folder,
			.detail = entry,
			.rank = (unsigned)i + 1,
			.batch_key = batch_key(build, entry),
			.node = entry->is_linked ? &entry->node : NULL,
			.previous_s = (float)MIN(MAX(properties->cost, 0), LONGEST_TIMEOUT_S),
			.timing_sensitive = strlist_has(&properties->labels, SENSITIVE_LABEL)};

		rc = catalog_add_test(build->catalog, entry->kind->settings, test, err);
	}
	json_decref(uses);
	return rc;
}

static void warn_of_ignored(const struct build *build)
{
	struct strlist seen = {0};

	for (size_t i = 0; i < build->count; i++) {
		const struct strlist *names = &build->entries[i].kind->properties.ignored;

		for (size_t j = 0; j < names->count; j++) {
			if (strlist_has(&seen, names->items[j]))
				continue;
			strlist_add(&seen, names->items[j]);
			strlist_adopt(&build->catalog->warnings,
				      xasprintf("the CTest property %s is ignored; the first test "
						"to have it is %s",
						names->items[j], build->entries[i].name));
		}
	}
	strlist_clear(&seen);
}

static int read_listing(struct build *build, const json_t *tests, struct error *err)
{
	struct catalog *catalog = build->catalog;

	build->count = json_array_size(tests);
	build->entries = xcalloc(build->count, sizeof(*build->entries));
	for (size_t i = 0; i < build->count; i++) {
		const json_t *test = json_array_get(tests, i);

		build->entries[i].name = python_text(json_object_get(test, "name"));
		build->entries[i].kind = find_kind(build, json_object_get(test, "properties"));
		python_list(test, "command", &build->entries[i].argv);
	}
	ctest_link(build->entries, build->count, catalog->count);
	warn_of_ignored(build);
	if (add_tests(build, err) < 0)
		return -1;

	const struct node *cycle = graph_find_cycle(catalog->tests, catalog->count);

	if (cycle)
		return error_set(err, "%s waits for itself, through DEPENDS or fixtures",
				 cycle->name);
	if (!build->count)
		strlist_adopt(&catalog->warnings,
			      xasprintf("ctest lists no tests in %s; a build of several "
					"configurations needs --ctest-config",
					build->known->suite.source_root));
	return 0;
}

static bool is_build_folder(const char *folder)
{
	char *file = path_join(folder, "CTestTestfile.cmake");
	bool exists = access(file, F_OK) == 0;

	free(file);
	return exists;
}

int ctest_find(struct catalog *catalog, const char *path, const char *configuration,
	       struct error *err)
{
	if (!is_build_folder(path))
		return error_set(err,
				 "%s has no CTestTestfile.cmake; name the build folder of a "
				 "project that calls enable_testing()",
				 path);

	struct build *build = xcalloc(1, sizeof(*build));
	char *folder = path_real(NULL, path);
	int rc = 0;

	if (catalog_keep(catalog, folder, build, free_build)) {
		char *timeout = read_setting(folder, "DartConfiguration.tcl", "TimeOut:");
		json_t *listing = ask_ctest(folder, configuration, err);

		build->catalog = catalog;
		build->known = catalog_bare_suite(catalog, folder);
		build->timeout_s =
			timeout ? MIN(MAX(strtod(timeout, NULL), 0), LONGEST_TIMEOUT_S) : 0;
		rc = listing ? read_listing(build, json_object_get(listing, "tests"), err) : -1;
		json_decref(listing);
		free(timeout);
	}
	free(folder);
	return rc < 0 ? error_wrap(err, "%s", path) : 0;
}
