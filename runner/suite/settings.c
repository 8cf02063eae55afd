#include "suite/settings.h"

#include "base/file.h"
#include "base/seconds.h"
#include "base/text.h"
#include "script/setting.h"
#include "suite/format.h"
#include "suite/host.h"
#include "suite/parameters.h"
#include "suite/python.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct format *find_format(const struct suite_options *options, const char *name)
{
	for (const struct format *const *format = options->formats; format && *format; format++)
		if (!name || strcasecmp((*format)->name, name) == 0)
			return *format;
	return NULL;
}

static void start_from_python(struct settings *settings, const json_t *python)
{
	struct config *config = &settings->config;
	const json_t *rows = json_object_get(python, "substitutions");

	python_list(python, "environment", &config->environment);
	python_list(python, "features", &config->features);
	python_list(python, "required_features", &config->required_features);
	python_list(python, "preamble", &config->preamble);
	python_list(python, "suffixes", &settings->suffixes);
	python_list(python, "excludes", &settings->excluded_names);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);

		*APPEND(config->substitutions, config->substitution_count) = (struct substitution){
			.pattern = python_text(json_array_get(row, 0)),
			.replacement = python_text(json_array_get(row, 1)),
			.is_regex = true,
			.has_groups = json_is_true(json_array_get(row, 2)),
		};
	}
	config->recursion_limit = json_integer_value(json_object_get(python, "recursion_limit"));
	config->retries = json_integer_value(json_object_get(python, "retries"));
	config->unsupported = json_is_true(json_object_get(python, "unsupported"));
	config->pipefail = json_is_true(json_object_get(python, "pipefail"));
	config->external_shell = json_is_true(json_object_get(python, "external_shell"));
	config->timeout_s = -1;
	config->python = true;
}

static void start_from_defaults(struct settings *settings, const struct suite_options *options)
{
	struct config *config = &settings->config;

	host_environment(options, &config->environment);
	host_lit_features(options, &config->features);
	strlist_split(&settings->suffixes, DEFAULT_SUFFIXES, " ");
	config->recursion_limit = config->retries = -1;
	config->timeout_s = DEFAULT_TIMEOUT_S;
	config->pipefail = true;
}

struct substitution *settings_add_substitution(struct settings *settings, const char *name,
					       const char *text)
{
	struct substitution *added =
		APPEND(settings->config.substitutions, settings->config.substitution_count);

	added->pattern = xstrdup(name);
	added->replacement = xstrdup(text);
	return added;
}

/* Within the new text, the name stands for the old one. */
static int redefine(struct substitution *old, const char *text, struct error *err)
{
	struct buf new = {0};

	for (const char *use; new.length <= INI_SIZE_LIMIT && (use = strstr(text, old->pattern));
	     text = use + strlen(old->pattern))
		buf_printf(&new, "%.*s%s", (int)(use - text), text, old->replacement);
	buf_add_text(&new, text);

	int rc = ini_check_length(new.length, err);

	free(old->replacement);
	old->replacement = buf_detach(&new);
	old->has_groups = false;
	return rc;
}

/* A known name keeps its place. A file's new names, which `added` counts, go before the inherited
 * ones, so that their texts can use those. */
static int define(struct settings *settings, const char *name, const char *text, size_t *added,
		  struct error *err)
{
	struct config *config = &settings->config;
	size_t last = config->substitution_count;

	for (size_t i = 0; i < last; i++)
		if (strcmp(config->substitutions[i].pattern, name) == 0)
			return redefine(&config->substitutions[i], text, err);

	struct substitution new = *settings_add_substitution(settings, name, text);
	struct substitution *place = &config->substitutions[(*added)++];

	memmove(place + 1, place, (size_t)(&config->substitutions[last] - place) * sizeof(new));
	*place = new;
	return 0;
}

static void declare_probe(struct settings *settings, const struct ini *ini,
			  const struct ini_entry *entry, const char *command)
{
	struct probe *probe = xcalloc(1, sizeof(*probe));

	*probe = (struct probe){
		xstrdup(entry->key), xstrdup(command), settings, ini, entry->line, false, false};
	*APPEND(settings->probes, settings->probe_count) = probe;
}

static int split_words(struct strlist *words, const char *value, struct error *err)
{
	size_t first = words->count;

	strlist_split(words, value, " \t,");
	for (size_t i = first; i < words->count; i++)
		if (strchr("\"'", words->items[i][0]) || text_after(words->items[i], "['") ||
		    text_after(words->items[i], "[\""))
			return error_set(err,
					 "write the words without quotes, with spaces between");
	return 0;
}

static int set_suffixes(struct settings *settings, const char *value, struct error *err)
{
	if (strchr(value, '*'))
		return error_set(err, "a suffix is no pattern: write .c, not *.c");
	settings->has_ini_suffixes = true;
	strlist_clear(&settings->suffixes);
	python_list(settings->python, "suffixes", &settings->suffixes);
	return split_words(&settings->suffixes, value, err);
}

static int set_format(struct settings *settings, const char *value,
		      const struct suite_options *options, struct error *err)
{
	settings->format = find_format(options, value);
	settings->has_ini_format = true;
	if (!settings->format || (strcasecmp(value, "python") == 0 && !settings->python))
		return error_set(err, "expected shtest, googletest or executable, not '%s'", value);
	return 0;
}

static int set_shell(struct config *config, const char *value, struct error *err)
{
	config->external_shell = strcasecmp(value, "bash") == 0;
	if (!config->external_shell && strcasecmp(value, "internal") != 0)
		return error_set(err, "expected internal or bash, not '%s'", value);
	return 0;
}

static int pass_variables(struct config *config, const char *value, struct error *err)
{
	struct strlist globs = {0};
	int rc = split_words(&globs, value, err);

	for (size_t i = 0; i < globs.count; i++)
		host_pass_variables(globs.items[i], &config->environment);
	strlist_clear(&globs);
	return rc;
}

/* name, source and output describe the suite, not a folder: see suite/catalog.c. */
static int set_suite_key(struct settings *settings, const char *key, const char *value,
			 const struct suite_options *options, struct error *err)
{
	struct config *config = &settings->config;

	if (strstr(value, " #") || strstr(value, " ;") || strstr(value, "\t#") ||
	    strstr(value, "\t;"))
		return error_set(err, "put the comment on a line of its own");
	if (strcmp(key, "suffixes") == 0)
		return set_suffixes(settings, value, err);
	if (strcmp(key, "excludes") == 0)
		return split_words(&settings->excluded_globs, value, err);
	if (strcmp(key, "features") == 0)
		return split_words(&config->features, value, err);
	if (strcmp(key, "requires") == 0)
		return split_words(&settings->needed_features, value, err);
	if (strcmp(key, "timeout") == 0)
		return seconds_parse(value, &config->timeout_s, err);
	if (strcmp(key, "format") == 0)
		return set_format(settings, value, options, err);
	if (strcmp(key, "shell") == 0)
		return set_shell(config, value, err);
	if (strcmp(key, "pass-environment") == 0)
		return pass_variables(config, value, err);
	if ((strcmp(key, "deflake") == 0 && !text_to_bool(value, &config->deflake)) ||
	    (strcmp(key, "skip-sleeps") == 0 && !text_to_bool(value, &config->skip_sleeps)))
		return error_set(err, "expected yes or no, not '%s'", value);
	if (strcmp(key, "timing-sensitive") == 0 && *value)
		return regex_compile(APPEND(settings->sensitive, settings->sensitive_count), value,
				     strlen(value), 0, err);
	return 0;
}

/* `inherited`: the parent has this file too, and has declared its probes. */
static int apply_ini(struct settings *settings, const struct ini *ini, bool inherited,
		     const struct suite_options *options, struct error *err)
{
	struct config *config = &settings->config;
	size_t added = 0;

	for (size_t i = 0; i < ini->count; i++) {
		const struct ini_entry *entry = &ini->entries[i];
		char *value = parameters_expand(&settings->parameters, &config->environment, ini,
						entry, err);
		int rc = 0;

		if (!value)
			return -1;
		switch (entry->section) {
		case INI_SUITE:
			rc = set_suite_key(settings, entry->key, value, options, err);
			break;
		case INI_PARAMETERS:
			break;
		case INI_SUBSTITUTIONS:
			rc = define(settings, entry->key, value, &added, err);
			break;
		case INI_ENVIRONMENT:
			env_set(&config->environment, entry->key, value);
			break;
		case INI_FEATURES:
			if (!*value)
				rc = error_set(err, "a command is missing; list a fixed feature "
						    "under `features` in [suite]");
			else if (!inherited)
				declare_probe(settings, ini, entry, value);
			break;
		case INI_DEFAULTS:
			rc = plan_check_default(entry->key, value, err);
			strlist_adopt(&config->defaults, xasprintf("%s=%s", entry->key, value));
			break;
		}
		free(value);
		if (rc < 0)
			return error_wrap(err, "%s:%u: %s", ini->path, entry->line, entry->key);
	}
	return 0;
}

static int apply_inis(struct settings *settings, size_t inherited,
		      const struct suite_options *options, struct error *err)
{
	const struct strlist *parameters = &settings->parameters;

	host_machine_features(&settings->config.features);
	if (parameters_gather(&settings->parameters, settings->inis, settings->ini_count,
			      &options->parameters, err) < 0)
		return -1;
	for (size_t i = 0; i < settings->ini_count; i++)
		if (apply_ini(settings, settings->inis[i], i < inherited, options, err) < 0)
			return -1;
	for (size_t i = 0; i < parameters->count; i++) {
		int length = (int)strcspn(parameters->items[i], "=");
		char *name = xasprintf("%%{%.*s}", length, parameters->items[i]);

		settings_add_substitution(settings, name, parameters->items[i] + length + 1);
		free(name);
	}
	return 0;
}

struct settings *settings_new(const struct suite *suite, const struct settings *parent,
			      json_t *python, const struct ini *const *inis, size_t count,
			      const struct suite_options *options, struct error *err)
{
	struct settings *settings = xcalloc(1, sizeof(*settings));
	size_t inherited = parent ? parent->ini_count : 0;

	settings->config.suite = suite;
	settings->python = json_incref(python);
	for (size_t i = 0; i < inherited + count; i++)
		*APPEND(settings->inis, settings->ini_count) =
			i < inherited ? parent->inis[i] : inis[i - inherited];
	for (size_t i = 0; parent && i < parent->probe_count; i++)
		*APPEND(settings->probes, settings->probe_count) = parent->probes[i];
	settings->inherited_probe_count = settings->probe_count;

	settings->format =
		find_format(options, json_string_value(json_object_get(python, "format")));
	if (python)
		start_from_python(settings, python);
	else
		start_from_defaults(settings, options);
	if ((!python || settings->ini_count) && apply_inis(settings, inherited, options, err) < 0) {
		settings_free(settings);
		return NULL;
	}
	return settings;
}

bool settings_exclude_by_glob(const struct settings *settings, const char *path)
{
	const char *name = path_name(path);

	for (size_t i = 0; i < settings->excluded_globs.count; i++) {
		const char *glob = settings->excluded_globs.items[i];

		if (fnmatch(glob, strchr(glob, '/') ? path : name, FNM_PATHNAME) == 0)
			return true;
	}
	return false;
}

bool settings_exclude(const struct settings *settings, const char *path)
{
	return settings_exclude_by_glob(settings, path) ||
	       strlist_has(&settings->excluded_names, path_name(path));
}

bool settings_accept_file(const struct settings *settings, const char *path)
{
	const char *name = path_name(path);

	if (name[0] == '.' || strcmp(name, INI_NAME) == 0)
		return false;
	for (size_t i = 0; i < settings->suffixes.count; i++)
		if (text_ends_with(name, settings->suffixes.items[i]))
			return !settings_exclude(settings, path);
	return false;
}

bool settings_accept_program(const struct settings *settings, const char *path)
{
	if (!settings->has_ini_format || settings->has_ini_suffixes)
		return settings_accept_file(settings, path);

	char *file = path_join(settings->config.suite->source_root, path);
	bool accepted = path_name(path)[0] != '.' && access(file, X_OK) == 0 &&
			!settings_exclude(settings, path);

	free(file);
	return accepted;
}

bool settings_are_standalone(const struct settings *settings)
{
	return json_is_true(json_object_get(settings->python, "standalone"));
}

bool settings_mark_sensitive(const struct settings *settings, const char *path)
{
	struct error ignored;

	for (size_t i = 0; i < settings->sensitive_count; i++)
		if (regex_search(&settings->sensitive[i], path, strlen(path), 0, &ignored) > 0)
			return true;
	return false;
}

static void config_clear(struct config *config)
{
	for (size_t i = 0; i < config->substitution_count; i++) {
		free(config->substitutions[i].pattern);
		free(config->substitutions[i].replacement);
	}
	free(config->substitutions);
	free(config->unsupported_why);
	strlist_clear(&config->environment);
	strlist_clear(&config->features);
	strlist_clear(&config->required_features);
	strlist_clear(&config->preamble);
	strlist_clear(&config->defaults);
	strlist_clear(&config->labels);
}

void settings_free(void *pointer)
{
	struct settings *settings = pointer;

	for (size_t i = settings->inherited_probe_count; i < settings->probe_count; i++) {
		free(settings->probes[i]->feature);
		free(settings->probes[i]->command);
		free(settings->probes[i]);
	}
	for (size_t i = 0; i < settings->sensitive_count; i++)
		regex_clear(&settings->sensitive[i]);
	config_clear(&settings->config);
	json_decref(settings->python);
	strlist_clear(&settings->parameters);
	strlist_clear(&settings->suffixes);
	strlist_clear(&settings->excluded_names);
	strlist_clear(&settings->excluded_globs);
	strlist_clear(&settings->needed_features);
	free(settings->probes);
	free(settings->sensitive);
	free(settings->inis);
	free(settings);
}
