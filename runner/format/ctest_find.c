/* Makes tests of what ctest lists in a build folder. */
#include "base/file.h"
#include "base/text.h"
#include "format/ctest.h"
#include "format/ctest_ask.h"
#include "suite/host.h"
#include "suite/paths.h"
#include "suite/test_list.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define SENSITIVE_LABEL "timing-sensitive"
#define USUAL_SKIP "\\[  SKIPPED \\]" /* of gtest_discover_tests */

/* The catalog keeps it. */
struct build {
	struct catalog *catalog;
	struct known_suite *known;
	const char *configuration;
	double timeout_s; /* for tests without one */
	unsigned version; /* as in struct ctest_properties */
	bool has_custom_commands, allocates_resources;
	struct ctest_entry *entries;
	size_t count;
	struct table kinds;      /* by their properties, as text */
	struct table batch_keys; /* one text for each kind and command */
};

static void free_kind(void *pointer)
{
	struct ctest_kind *kind = pointer;

	ctest_properties_clear(&kind->properties);
	free(kind->problem);
	free(kind);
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
	table_clear(&build->batch_keys, free);
	free(build);
}

/* The variables that ctest sets for every test. */
static void add_own_variables(const struct build *build, struct strlist *env)
{
	env_set(env, "CTEST_INTERACTIVE_DEBUG_MODE", "1");
	if (build->configuration)
		env_set(env, "CMAKE_CONFIG_TYPE", build->configuration);
	if (build->allocates_resources)
		env_set(env, "CTEST_RESOURCE_GROUP_COUNT", "0");
	else
		env_unset(env, "CTEST_RESOURCE_GROUP_COUNT");
}

/* Without a resource specification, ctest does nothing about RESOURCE_GROUPS either. */
static int check_resources(const struct build *build, struct ctest_properties *properties,
			   struct error *err)
{
	if (properties->generated_resources ||
	    (properties->has_resource_groups && build->allocates_resources))
		return error_set(err,
				 "lull cannot honour %s; run this test with ctest, and put `lull "
				 "exec --` before it if it needs deflaking",
				 properties->generated_resources ? "GENERATED_RESOURCE_SPEC_FILE"
								 : "RESOURCE_GROUPS");
	if (properties->has_resource_groups)
		strlist_add(&properties->warnings,
			    "RESOURCE_GROUPS allocates nothing, as in ctest without "
			    "--resource-spec-file");
	return 0;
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
	add_own_variables(build, &config->environment);
	kind->configuration = build->configuration;
	if (ctest_read_properties(properties, list, build->version, &err) < 0 ||
	    check_resources(build, properties, &err) < 0 ||
	    ctest_change_environment(properties, &config->environment, &err) < 0)
		kind->problem = xstrdup(err.text);
	if (build->has_custom_commands &&
	    !strlist_has(&properties->sets_up, CTEST_CUSTOM_FIXTURE) &&
	    !strlist_has(&properties->cleans_up, CTEST_CUSTOM_FIXTURE))
		strlist_add(&properties->requires, CTEST_CUSTOM_FIXTURE);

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

static bool is_named(const json_t *object, const char *name)
{
	const char *own = json_string_value(json_object_get(object, "name"));

	return own && strcmp(own, name) == 0;
}

static const struct ctest_kind *find_kind(struct build *build, json_t *list)
{
	for (size_t i = json_array_size(list); i-- > 0;)
		if (is_named(json_array_get(list, i), "DEF_SOURCE_LINE"))
			json_array_remove(list, i);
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

/* Whether a case's own part of a batch's log tells what CTest would make of it. */
static bool is_ordinary(const struct ctest_kind *kind)
{
	const struct ctest_properties *p = &kind->properties;
	bool skips_as_usual = p->skip.texts.count == strlist_has(&p->skip.texts, USUAL_SKIP);

	return !kind->problem && !p->disabled && !p->will_fail && !p->serial && p->processors < 2 &&
	       !p->has_affinity && !p->locks.count && !p->required_files.count &&
	       !p->pass.texts.count && !p->fail.texts.count && !p->after_match.texts.count &&
	       !p->timeout_signal && p->skip_status < 0 && skips_as_usual;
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
	char *kept = table_get(&build->batch_keys, key.data);

	if (!kept) {
		kept = xstrdup(key.data);
		table_put(&build->batch_keys, kept, kept);
	}
	buf_clear(&key);
	return kept;
}

/* Two programs may have a case of the same name, and reports must tell them apart. */
static int add_tests(struct build *build, struct error *err)
{
	json_t *uses = json_object();
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < build->count; i++) {
		struct ctest_entry *entry = &build->entries[i];
		const struct ctest_properties *properties = &entry->kind->properties;
		bool is_linked = entry->node.after.count || entry->node.before.count;
		struct test test = {
			.format = &ctest_format,
			.path = test_list_unique_path(uses, xstrdup(entry->name)),
			.file = entry->argv.count ? entry->argv.items[0] : properties->folder,
			.detail = entry,
			.rank = (unsigned)i + 1,
			.batch_key = batch_key(build, entry),
			.node = is_linked ? &entry->node : NULL,
			.previous_s = (float)MIN(MAX(properties->cost, 0), LONGEST_TIMEOUT_S),
			.timing_sensitive = strlist_has(&properties->labels, SENSITIVE_LABEL)};

		rc = test_list_add(build->catalog, entry->kind->settings, test, err);
	}
	json_decref(uses);
	return rc;
}

static void pass_on_warnings(const struct build *build)
{
	struct strlist seen = {0};

	for (size_t i = 0; i < build->count; i++) {
		const struct strlist *warnings = &build->entries[i].kind->properties.warnings;

		for (size_t j = 0; j < warnings->count; j++) {
			if (strlist_has(&seen, warnings->items[j]))
				continue;
			strlist_add(&seen, warnings->items[j]);
			strlist_adopt(&build->catalog->warnings,
				      xasprintf("%s; the first test to have it is %s",
						warnings->items[j], build->entries[i].name));
		}
	}
	strlist_clear(&seen);
}

/* What holds for all tests, although only some of them show it. */
static void survey(struct build *build, const json_t *tests)
{
	for (size_t i = 0; i < json_array_size(tests); i++) {
		const json_t *test = json_array_get(tests, i);
		const json_t *list = json_object_get(test, "properties");

		build->has_custom_commands |=
			is_named(test, CTEST_PRE_TEST) || is_named(test, CTEST_POST_TEST);
		for (size_t j = 0; j < json_array_size(list); j++)
			build->allocates_resources |=
				is_named(json_array_get(list, j), "GENERATED_RESOURCE_SPEC_FILE");
	}
}

static int read_listing(struct build *build, const json_t *tests, struct error *err)
{
	struct catalog *catalog = build->catalog;

	survey(build, tests);
	build->count = json_array_size(tests);
	build->entries = xcalloc(build->count, sizeof(*build->entries));
	for (size_t i = 0; i < build->count; i++) {
		const json_t *test = json_array_get(tests, i);

		build->entries[i].name = python_text(json_object_get(test, "name"));
		build->entries[i].kind = find_kind(build, json_object_get(test, "properties"));
		python_list(test, "command", &build->entries[i].argv);
	}
	ctest_link(build->entries, build->count, catalog->count);
	pass_on_warnings(build);
	if (add_tests(build, err) < 0)
		return -1;

	const struct node *cycle = graph_find_cycle(catalog->tests, catalog->count);

	if (cycle)
		return error_set(err, "%s waits for itself, through DEPENDS or fixtures",
				 cycle->name);
	if (!build->count)
		strlist_adopt(&catalog->warnings, xasprintf("ctest lists no tests in %s",
							    build->known->suite.source_root));
	return 0;
}

static double read_number(const char *folder, const char *name, const char *key, double absent)
{
	char *text = ctest_read_setting(folder, name, key);
	double number = text ? strtod(text, NULL) : absent;

	free(text);
	return number;
}

static bool has_line(const char *folder, const char *name, const char *start)
{
	char *rest = ctest_read_setting(folder, name, start);
	bool found = rest;

	free(rest);
	return found;
}

static int read_build(struct build *build, const char *folder, struct error *err)
{
	const char *cache = "CMakeCache.txt";
	double timeout_s = read_number(folder, "DartConfiguration.tcl", "TimeOut:", 0);
	double version =
		100 * read_number(folder, cache, "CMAKE_CACHE_MAJOR_VERSION:INTERNAL=", 9) +
		read_number(folder, cache, "CMAKE_CACHE_MINOR_VERSION:INTERNAL=", 0);

	/* ctest would fail the tests that it then leaves out of its list. */
	if (!build->configuration &&
	    has_line(folder, cache, "CMAKE_GENERATOR:INTERNAL=Ninja Multi-Config"))
		return error_set(err,
				 "it has several configurations; choose one with --ctest-config");
	build->known = catalog_bare_suite(build->catalog, folder);
	build->timeout_s = MIN(MAX(timeout_s, 0), LONGEST_TIMEOUT_S);
	build->version = (unsigned)MIN(MAX(version, 0), 999);
	build->allocates_resources =
		has_line(folder, "CTestTestfile.cmake", "set(CTEST_RESOURCE_SPEC_FILE ");

	json_t *tests = ctest_ask(folder, build->configuration, err);
	int rc = tests ? read_listing(build, tests, err) : -1;

	json_decref(tests);
	return rc;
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

	*build = (struct build){.catalog = catalog, .configuration = configuration};
	int rc = catalog_keep(catalog, folder, build, free_build) ? read_build(build, folder, err)
								  : 0;

	free(folder);
	return rc < 0 ? error_wrap(err, "%s", path) : 0;
}
