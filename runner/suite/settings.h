/* A folder's config, with what discovery needs beside it. It is built from the folder's Python
 * config, or from the defaults, and then from each lull.ini between the suite's root and itself. */
#ifndef SUITE_SETTINGS_H
#define SUITE_SETTINGS_H

#include "base/regex.h"
#include "suite/ini.h"
#include "suite/options.h"
#include "suite/suite.h"

#include <jansson.h>

#define DEFAULT_TIMEOUT_S 300
#define DEFAULT_SUFFIXES ".c .cpp .test"

/* A feature that is present when its command succeeds. */
struct probe {
	char *feature, *command;
	struct settings *owner; /* of the folder that declares it; subfolders share the probe */
	const struct ini *ini;
	unsigned line;
	bool tried, present;
};

struct settings {
	struct config config; /* a negative timeout or number of retries is not set yet */
	json_t *python;       /* the bridge's description of the config, or NULL */
	const struct format *format;
	const struct ini **inis;
	size_t ini_count;
	struct strlist parameters;
	struct strlist suffixes, excluded_names, excluded_globs;
	struct strlist needed_features; /* `requires` */
	struct regex *sensitive;
	size_t sensitive_count;
	struct probe **probes;
	size_t probe_count, inherited_probe_count;
	bool has_ini_format, has_ini_suffixes;
	bool is_bare; /* no config file is behind it, and its maker has set the timeout */
	bool prepared;
};

/* Keeps a reference to `python`, which may be NULL. `inis` are those that the parent, which is NULL
 * at a suite's root, does not have; they must outlive the result. Returns NULL with an error. */
struct settings *settings_new(const struct suite *suite, const struct settings *parent,
			      json_t *python, const struct ini *const *inis, size_t count,
			      const struct suite_options *options, struct error *err);

/* The settings that a discovered test's config is part of. */
static inline struct settings *settings_of(const struct test *test)
{
	return (struct settings *)test->config;
}

/* Adds a literal substitution that is applied after the others. */
struct substitution *settings_add_substitution(struct settings *settings, const char *name,
					       const char *text);

/* `path` is that of a file or folder within the suite. */
bool settings_exclude(const struct settings *settings, const char *path);
bool settings_exclude_by_glob(const struct settings *settings, const char *path);
bool settings_accept_file(const struct settings *settings, const char *path);
/* The same for a format of programs: under lull.ini without `suffixes`, any executable file. */
bool settings_accept_program(const struct settings *settings, const char *path);
bool settings_mark_sensitive(const struct settings *settings, const char *path);

/* lit's standalone_tests: only files that are named are tests. */
bool settings_are_standalone(const struct settings *settings);

void settings_free(void *settings);

#endif
