/* Settings by name, as [defaults] and the directives give them. */
#ifndef SCRIPT_SETTING_H
#define SCRIPT_SETTING_H

#include "script/keyword.h"
#include "script/plan.h"

/* The setting with this name in any letter case, or KEYWORD_COUNT. */
enum keyword setting_find(const char *name, size_t length);

/* Whether the value is substituted before it is read. A bare percent sign is a percentage, and a
 * pattern is taken as it is. */
bool setting_has_substitution(enum keyword keyword, const char *value);

/* Applies a setting of the whole test: `keyword` is cpus, lock or timing-sensitive, in any letter
 * case. An error starts with the keyword. */
int plan_set(struct plan *plan, const char *keyword, const char *value, struct error *err);

int cpus_parse(const char *value, unsigned *cpus, struct error *err);

/* Checks one entry of [defaults], so that a mistake is reported at its place in lull.ini. */
int plan_check_default(const char *keyword, const char *value, struct error *err);

#endif
