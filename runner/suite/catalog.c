#include "suite/catalog.h"

#include "base/file.h"
#include "base/text.h"
#include "suite/parameters.h"
#include "suite/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void catalog_init(struct catalog *catalog, const struct suite_options *options)
{
	*catalog = (struct catalog){.options = options, .python.options = options};
}

/* The folder's PREFIX.KINDcfg.py or PREFIX.KINDcfg, which the caller frees; or NULL. */
static char *find_python(const struct catalog *catalog, const char *folder, const char *kind)
{
	const char *prefix = catalog->options->config_prefix;
	char *file = xasprintf("%s/%s.%scfg.py", folder, prefix ? prefix : "lit", kind);

	if (access(file, F_OK) == 0)
		return file;
	file[strlen(file) - strlen(".py")] = '\0';
	if (access(file, F_OK) == 0)
		return file;
	free(file);
	return NULL;
}

static char *find_python_suite(const struct catalog *catalog, const char *folder)
{
	char *site = find_python(catalog, folder, "site.");

	return site ? site : find_python(catalog, folder, "");
}

/* Sets *out to the folder's lull.ini, or to NULL when it has none. */
static int find_ini(struct catalog *catalog, const char *folder, const struct ini **out,
		    struct error *err)
{
	char *path = path_join(folder, INI_NAME);
	struct buf text = {0};
	int rc = 0;

	*out = table_get(&catalog->inis, path);
	if (!*out && access(path, F_OK) == 0) {
		struct ini *ini = xcalloc(1, sizeof(*ini));

		table_put(&catalog->inis, path, ini);
		*out = ini;
		rc = file_read(path, INI_SIZE_LIMIT, &text, err);
		if (rc == 0)
			rc = ini_read_text(ini, path, buf_text(&text), text.length, err);
	}
	buf_clear(&text);
	free(path);
	return rc;
}

enum folder_role catalog_role(struct catalog *catalog, const char *folder, struct error *err)
{
	const struct ini *ini;

	if (find_ini(catalog, folder, &ini, err) < 0)
		return ROLE_ERROR;
	if (ini && (ini_find(ini, "name") || ini_find(ini, "source")))
		return ROLE_SUITE;

	char *python = find_python_suite(catalog, folder);
	enum folder_role role = python ? ROLE_SUITE : ini ? ROLE_REFINES : ROLE_PLAIN;

	free(python);
	return role;
}

/* Sets *value to a key of [suite] in the last of the files that has it, or leaves it alone. */
static int read_suite_key(const struct catalog *catalog, const struct ini *const *inis,
			  size_t count, const char *key, char **value, struct error *err)
{
	struct strlist parameters = {0};
	int rc = parameters_gather(&parameters, inis, count, &catalog->options->parameters, err);

	for (size_t i = 0; rc == 0 && i < count; i++) {
		const struct ini_entry *entry = ini_find(inis[i], key);

		if (!entry)
			continue;
		free(*value);
		*value = parameters_expand(&parameters, &(struct strlist){0}, inis[i], entry, err);
		if (!*value)
			rc = -1;
		else if (!**value || strchr("\"'", **value))
			rc = error_set(err, "%s:%u: %s needs a value, without quotes",
				       inis[i]->path, entry->line, key);
	}
	strlist_clear(&parameters);
	return rc;
}

/* Takes ownership of `path`, which starts at `folder`. An empty or NULL one changes nothing. */
static void move_root(char **root, const char *folder, char *path)
{
	if (path && *path) {
		free(*root);
		*root = path_real(folder, path);
	}
	free(path);
}

/* Applies `source` and `output`. */
static int place_by_ini(const struct catalog *catalog, struct known_suite *known,
			const char *folder, const struct ini *ini, struct error *err)
{
	char *source = NULL, *output = NULL;
	int rc = read_suite_key(catalog, &ini, 1, "source", &source, err);

	if (rc == 0)
		rc = read_suite_key(catalog, &ini, 1, "output", &output, err);
	known->borrows_source = source != NULL;
	move_root(&known->suite.source_root, folder, source);
	move_root(&known->suite.exec_root, folder, output);
	if (rc == 0 && known->borrows_source && !path_is_folder(known->suite.source_root))
		return error_set(err, "%s:%u: source: %s is not a folder", ini->path,
				 ini_find(ini, "source")->line, known->suite.source_root);
	return rc;
}

/* Runs the suite's Python config, if it has one, and then the local one at its source root. */
static int load_python(struct catalog *catalog, struct known_suite *known, const char *folder,
		       const struct ini *ini, json_t **python, struct error *err)
{
	struct suite *suite = &known->suite;
	char *file =
		find_python_suite(catalog, known->borrows_source ? suite->source_root : folder);

	if (!file)
		return 0;
	*python = python_load(&catalog->python, file, NULL, err);
	free(file);
	if (!*python)
		return -1;
	free(suite->name);
	suite->name = python_text(json_object_get(*python, "name"));
	move_root(&suite->source_root, NULL, python_text(json_object_get(*python, "source_root")));
	if (!known->borrows_source && !(ini && ini_find(ini, "output")))
		move_root(&suite->exec_root, NULL,
			  python_text(json_object_get(*python, "exec_root")));

	file = find_python(catalog, suite->source_root, "local.");
	if (file) {
		json_t *local = python_load(&catalog->python, file, *python, err);

		json_decref(*python);
		*python = local;
	}
	free(file);
	return *python ? 0 : -1;
}

static struct settings *keep_settings(struct catalog *catalog, const char *key,
				      struct settings *settings)
{
	if (settings)
		table_put(&catalog->settings, key, settings);
	return settings;
}

/* The lull.ini beside the tests comes first, then the one that points to them from elsewhere. */
static int load_suite(struct catalog *catalog, struct known_suite *known, const char *folder,
		      const char *real, struct error *err)
{
	struct suite *suite = &known->suite;
	const struct ini *own, *beside = NULL, *inis[2];
	json_t *python = NULL;
	size_t count = 0;

	if (find_ini(catalog, folder, &own, err) < 0 ||
	    (own && place_by_ini(catalog, known, folder, own, err) < 0) ||
	    load_python(catalog, known, folder, own, &python, err) < 0)
		return -1;
	if (strcmp(suite->source_root, real) != 0 &&
	    find_ini(catalog, suite->source_root, &beside, err) < 0)
		goto done;
	if (beside && ini_find(beside, "source")) {
		error_format(err,
			     "%s takes its own tests from elsewhere; name that folder in %s/%s",
			     beside->path, folder, INI_NAME);
		goto done;
	}
	if (beside)
		inis[count++] = beside;
	if (own)
		inis[count++] = own;
	known->loose = !python && !count;
	if (read_suite_key(catalog, inis, count, "name", &suite->name, err) == 0)
		known->root = keep_settings(
			catalog, real,
			settings_new(suite, NULL, python, inis, count, catalog->options, err));
done:
	json_decref(python);
	return known->root ? 0 : -1;
}

static struct known_suite *add_suite(struct catalog *catalog, const char *key, const char *folder)
{
	struct known_suite *known = xcalloc(1, sizeof(*known));

	known->suite.name = xstrdup(folder[1] ? path_name(folder) : "root");
	known->suite.source_root = xstrdup(folder);
	known->suite.exec_root = xstrdup(folder);
	known->lock_fd = -1;
	table_put(&catalog->suites, key, known);
	return known;
}

struct known_suite *catalog_bare_suite(struct catalog *catalog, const char *folder)
{
	char *key = xasprintf("bare %s", folder);
	struct known_suite *known = add_suite(catalog, key, folder);

	known->root = catalog_bare_settings(catalog, known);
	free(key);
	return known;
}

struct settings *catalog_bare_settings(struct catalog *catalog, struct known_suite *known)
{
	struct settings *settings = xcalloc(1, sizeof(*settings));
	char key[32];

	*settings = (struct settings){.config = {.suite = &known->suite, .retries = -1},
				      .is_bare = true};
	snprintf(key, sizeof(key), "bare %016zu", catalog->settings.count);
	return keep_settings(catalog, key, settings);
}

struct known_suite *catalog_suite(struct catalog *catalog, const char *folder, struct error *err)
{
	char *real = path_real(NULL, folder);
	struct known_suite *known = table_get(&catalog->suites, real);

	if (!known) {
		known = add_suite(catalog, real, real);
		if (load_suite(catalog, known, folder, real, err) < 0)
			known = NULL;
	}
	free(real);
	return known;
}

static struct settings *load_settings(struct catalog *catalog, const struct settings *parent,
				      const char *file, const struct ini *ini, struct error *err)
{
	const struct ini_entry *output = ini ? ini_find(ini, "output") : NULL;

	if (output) {
		error_format(err, "%s:%u: output is set for a whole suite, beside its name",
			     ini->path, output->line);
		return NULL;
	}
	json_t *python = file ? python_load(&catalog->python, file, parent->python, err)
			      : json_incref(parent->python);

	if (file && !python)
		return NULL;
	struct settings *settings = settings_new(parent->config.suite, parent, python, &ini,
						 ini ? 1 : 0, catalog->options, err);

	json_decref(python);
	return settings;
}

struct settings *catalog_refine(struct catalog *catalog, struct settings *parent, const char *path,
				struct error *err)
{
	const struct suite *suite = parent->config.suite;
	char *folder = path_join(suite->source_root, path);
	char *file = parent->python ? find_python(catalog, folder, "local.") : NULL;
	struct settings *settings = parent;
	const struct ini *ini;

	if (find_ini(catalog, folder, &ini, err) < 0) {
		settings = NULL;
	} else if (file || ini) {
		char *key = xasprintf("%p %s", (const void *)suite, path);

		settings = table_get(&catalog->settings, key);
		if (!settings)
			settings = keep_settings(catalog, key,
						 load_settings(catalog, parent, file, ini, err));
		free(key);
	}
	free(file);
	free(folder);
	return settings;
}

struct kept {
	void *thing;
	void (*release)(void *);
};

bool catalog_keep(struct catalog *catalog, const char *key, void *thing, void (*release)(void *))
{
	if (table_get(&catalog->kept, key)) {
		release(thing);
		return false;
	}
	struct kept *kept = xcalloc(1, sizeof(*kept));

	*kept = (struct kept){thing, release};
	table_put(&catalog->kept, key, kept);
	return true;
}

static void free_kept(void *pointer)
{
	struct kept *kept = pointer;

	kept->release(kept->thing);
	free(kept);
}

static void free_suite(void *pointer)
{
	struct known_suite *known = pointer;

	fd_close(&known->lock_fd);
	free(known->suite.name);
	free(known->suite.source_root);
	free(known->suite.exec_root);
	free(known->suite.output_root);
	free(known);
}

static void free_ini(void *ini)
{
	ini_clear(ini);
	free(ini);
}

static void free_group(void *group)
{
	free(((struct parallelism_group *)group)->name);
	free(group);
}

void catalog_clear(struct catalog *catalog)
{
	python_stop(&catalog->python);
	for (size_t i = 0; i < catalog->count; i++)
		free(catalog->tests[i].path);
	free(catalog->tests);
	strlist_clear(&catalog->warnings);
	table_clear(&catalog->kept, free_kept);
	table_clear(&catalog->settings, settings_free);
	table_clear(&catalog->suites, free_suite);
	table_clear(&catalog->inis, free_ini);
	table_clear(&catalog->groups, free_group);
}
