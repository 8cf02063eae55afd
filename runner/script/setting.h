/* Settings by name, as [defaults] and the directives give them. */
#ifndef SCRIPT_SETTING_H
#define SCRIPT_SETTING_H

#include "script/keyword.h"

/* The setting with this name in any letter case, or KEYWORD_COUNT. */
enum keyword setting_find(const char *name, size_t length);

/* Whether the value is substituted before it is read. A bare percent sign is a percentage, and a
 * pattern is taken as it is. */
bool setting_has_substitution(enum keyword keyword, const char *value);

#endif
