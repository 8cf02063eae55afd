/* A lull.ini file as a list of entries whose sections and keys are known to be good. */
#ifndef SUITE_INI_H
#define SUITE_INI_H

#include "base/error.h"

#define INI_NAME "lull.ini"

enum {
	INI_SIZE_LIMIT = 1 << 20,
	INI_ENTRY_LIMIT = 2000,
};

enum ini_section {
	INI_SUITE,
	INI_PARAMETERS,
	INI_SUBSTITUTIONS,
	INI_ENVIRONMENT,
	INI_FEATURES,
	INI_DEFAULTS,
};

struct ini_entry {
	enum ini_section section;
	char *key; /* in lower case in [suite] and [defaults] */
	char *value;
	unsigned line;
};

/* A zeroed struct is empty. */
struct ini {
	char *path;
	struct ini_entry *entries;
	size_t count;
};

/* An error starts with "PATH:LINE: ". Clear the ini either way. */
int ini_read_text(struct ini *ini, const char *path, const char *text, size_t length,
		  struct error *err);

/* The entry for a key of [suite], or NULL. */
const struct ini_entry *ini_find(const struct ini *ini, const char *key);

/* Refuses a value that expansion has made longer than a whole file may be. */
int ini_check_length(size_t length, struct error *err);

void ini_clear(struct ini *ini);

#endif
