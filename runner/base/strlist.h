/* A list of owned strings. A zeroed struct is empty; otherwise `items` ends in NULL, as exec wants.
 * The env_ functions treat one as an environment of NAME=VALUE entries. */
#ifndef BASE_STRLIST_H
#define BASE_STRLIST_H

#include <stdbool.h>
#include <stddef.h>

struct strlist {
	char **items;
	size_t count;
};

void strlist_add(struct strlist *list, const char *text);
/* Takes ownership of text. */
void strlist_adopt(struct strlist *list, char *text);
void strlist_add_all(struct strlist *list, const struct strlist *more);
/* Adds the non-empty pieces of text between any of the separator characters. */
void strlist_split(struct strlist *list, const char *text, const char *separators);
bool strlist_has(const struct strlist *list, const char *text);
void strlist_sort(struct strlist *list);
/* Sorts, and keeps one of each. */
void strlist_sort_unique(struct strlist *list);
void strlist_clear(struct strlist *list);

/* NULL when unset. */
const char *env_get(const struct strlist *env, const char *name);
void env_set(struct strlist *env, const char *name, const char *value);
void env_unset(struct strlist *env, const char *name);

#endif
