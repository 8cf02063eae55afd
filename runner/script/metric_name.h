/* A metric's name as a line writes it: bare, in quotes, or with wildcards. */
#ifndef SCRIPT_METRIC_NAME_H
#define SCRIPT_METRIC_NAME_H

#include <stdbool.h>

enum name_kind {
	NAME_UNUSUAL,
	NAME_BARE,
	NAME_WILDCARD,
};

enum name_kind name_kind(const char *name);

/* In quotes if it needs them. The caller frees it. */
char *name_written(const char *metric);

/* Whether `name` fits a pattern in which * stands for any text. Between < and >, where it may be
 * part of a C++ type, it does so only when it stands alone. */
bool wildcard_matches(const char *pattern, const char *name);

#endif
