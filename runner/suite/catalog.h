/* The suites of one run and the settings of their folders, each loaded once, and their tests.
 * The catalog owns all that a test points to. */
#ifndef SUITE_CATALOG_H
#define SUITE_CATALOG_H

#include "base/table.h"
#include "suite/format.h"
#include "suite/python.h"
#include "suite/settings.h"

struct known_suite {
	struct suite suite;
	struct settings *root;
	bool borrows_source; /* its lull.ini has `source` */
	bool loose;          /* its folder has no config, so lull writes nothing there */
	bool being_searched;
	bool has_place; /* see suite/workspace.h */
	int lock_fd;
};

struct catalog {
	const struct suite_options *options;
	struct test *tests;
	size_t count;
	struct strlist warnings;
	struct python python;
	struct table suites, settings, inis, groups;
	struct table kept; /* what formats have handed over */
};

/* What a folder's own config files make of it. */
enum folder_role {
	ROLE_ERROR = -1,
	ROLE_PLAIN,
	ROLE_REFINES, /* a lull.ini with neither name nor source */
	ROLE_SUITE,
};

/* The options must outlive the catalog. */
void catalog_init(struct catalog *catalog, const struct suite_options *options);

/* `folder` is absolute in all of these. Those that return a pointer give NULL with an error. */
enum folder_role catalog_role(struct catalog *catalog, const char *folder, struct error *err);
struct known_suite *catalog_suite(struct catalog *catalog, const char *folder, struct error *err);
/* The settings of a folder within the suite, given those of the folder above it. */
struct settings *catalog_refine(struct catalog *catalog, struct settings *parent, const char *path,
				struct error *err);

/* For tests that no config file describes: a suite in the folder, and settings of their own. */
struct known_suite *catalog_bare_suite(struct catalog *catalog, const char *folder);
struct settings *catalog_bare_settings(struct catalog *catalog, struct known_suite *known);

/* Keeps what a format's tests point to. When the key is taken already, it is released at once and
 * the answer is false. */
bool catalog_keep(struct catalog *catalog, const char *key, void *thing, void (*release)(void *));

static inline struct known_suite *known_suite_of(const struct config *config)
{
	return (struct known_suite *)config->suite;
}

void catalog_clear(struct catalog *catalog);

#endif
