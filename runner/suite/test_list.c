#include "suite/test_list.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

/* Its limit is known only when all configs have run. NULL for the empty name. */
static struct parallelism_group *find_group(struct catalog *catalog, const json_t *string)
{
	char *name = python_text(string);
	struct parallelism_group *group = table_get(&catalog->groups, name);

	if (group || !*name) {
		free(name);
		return group;
	}
	group = xcalloc(1, sizeof(*group));
	*group = (struct parallelism_group){name, UINT_MAX};
	table_put(&catalog->groups, name, group);
	return group;
}

const struct parallelism_group *test_list_group(struct catalog *catalog, const json_t *reply)
{
	return find_group(catalog, json_object_get(reply, "group"));
}

int test_list_add(struct catalog *catalog, const struct settings *settings, struct test test,
		  struct error *err)
{
	struct test *added = APPEND(catalog->tests, catalog->count);

	*added = test;
	added->config = &settings->config;
	added->timing_sensitive |= settings_mark_sensitive(settings, test.path);
	if (!settings->python || test.format->knows_groups)
		return 0;

	bool computed = json_is_null(json_object_get(settings->python, "group"));
	json_t *reply = computed ? python_group(&catalog->python, settings->python, added, err)
				 : json_incref(settings->python);

	if (!reply)
		return -1;
	added->group = test_list_group(catalog, reply);
	json_decref(reply);
	return 0;
}

char *test_list_unique_path(json_t *uses, char *path)
{
	json_int_t use = json_integer_value(json_object_get(uses, path)) + 1;

	json_object_set_new_nocheck(uses, path, json_integer(use));
	if (use == 1)
		return path;
	char *numbered = xasprintf("%s (%lld)", path, (long long)use);

	free(path);
	return test_list_unique_path(uses, numbered);
}

int test_list_add_path(const struct site *site, const struct format *format, char *path,
		       struct error *err)
{
	return test_list_add(site->catalog, site->settings,
			     (struct test){.format = format, .path = path}, err);
}

static int finish_python(struct catalog *catalog, struct config *common, struct error *err)
{
	json_t *reply = python_finish(&catalog->python, err);
	const json_t *groups = json_object_get(reply, "groups");

	if (!reply)
		return -1;
	for (size_t i = 0; i < json_array_size(groups); i++) {
		const json_t *row = json_array_get(groups, i);
		struct parallelism_group *group = find_group(catalog, json_array_get(row, 0));
		json_int_t limit = json_integer_value(json_array_get(row, 1));

		if (group)
			group->limit = limit < 1 ? 1 : limit > INT_MAX ? INT_MAX : (unsigned)limit;
	}
	common->timeout_s = json_number_value(json_object_get(reply, "timeout"));
	common->per_test_coverage = json_is_true(json_object_get(reply, "per_test_coverage"));
	json_decref(reply);
	return 0;
}

/* A suite's name may be any text; its folder stays inside the output folder. */
static void move_exec_root(struct suite *suite, const char *output_dir)
{
	char *name = xstrdup(*suite->name ? suite->name : "_");

	for (char *c = name; *c; c++)
		if (*c == '/' || (*c == '.' && c == name))
			*c = '_';
	free(suite->exec_root);
	suite->exec_root = path_join(output_dir, name);
	free(name);
}

static void sort_tests(struct catalog *catalog)
{
	struct test *tests = catalog->tests;
	size_t kept = 0;

	if (catalog->count)
		qsort(tests, catalog->count, sizeof(*tests), test_compare_names);
	for (size_t i = 0; i < catalog->count; i++) {
		if (kept && tests[kept - 1].config == tests[i].config &&
		    strcmp(tests[kept - 1].path, tests[i].path) == 0)
			free(tests[i].path);
		else
			tests[kept++] = tests[i];
	}
	catalog->count = kept;
}

int test_list_finish(struct catalog *catalog, struct error *err)
{
	const struct suite_options *options = catalog->options;
	struct config common = {.per_test_coverage = options->per_test_coverage};

	if (catalog->python.pid && finish_python(catalog, &common, err) < 0)
		return -1;
	for (size_t i = 0; i < catalog->settings.count; i++) {
		struct settings *settings = catalog->settings.rows[i].value;
		struct config *config = &settings->config;

		config->per_test_coverage = common.per_test_coverage;
		if (options->timeout_given && !settings->is_bare)
			config->timeout_s = options->timeout_s;
		else if (config->timeout_s < 0)
			config->timeout_s = common.timeout_s;
		if (config->retries < 0)
			config->retries = options->retries;
	}
	sort_tests(catalog);
	for (size_t i = 0; options->output_dir && i < catalog->suites.count; i++) {
		struct known_suite *known = catalog->suites.rows[i].value;

		move_exec_root(&known->suite, options->output_dir);
		known->loose = false;
	}
	return 0;
}
