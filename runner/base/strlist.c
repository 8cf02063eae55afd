#include "base/strlist.h"

#include "base/mem.h"

#include <stdlib.h>
#include <string.h>

void strlist_adopt(struct strlist *list, char *text)
{
	list->items = array_grow(list->items, list->count + 1, sizeof(char *));
	list->items[list->count++] = text;
}

void strlist_add(struct strlist *list, const char *text)
{
	strlist_adopt(list, xstrdup(text));
}

void strlist_add_all(struct strlist *list, const struct strlist *more)
{
	for (size_t i = 0; i < more->count; i++)
		strlist_add(list, more->items[i]);
}

void strlist_split(struct strlist *list, const char *text, const char *separators)
{
	while (*(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		strlist_adopt(list, xstrndup(text, length));
		text += length;
	}
}

bool strlist_has(const struct strlist *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

static int compare_items(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(char *), compare_items);
}

void strlist_sort_unique(struct strlist *list)
{
	size_t kept = 1;

	if (!list->count)
		return;
	strlist_sort(list);
	for (size_t i = 1; i < list->count; i++) {
		if (strcmp(list->items[i], list->items[kept - 1]) == 0)
			free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->items[kept] = NULL;
	list->count = kept;
}

void strlist_clear(struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strlist){0};
}

static char **env_find(const struct strlist *env, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < env->count; i++)
		if (strncmp(env->items[i], name, length) == 0 && env->items[i][length] == '=')
			return &env->items[i];
	return NULL;
}

const char *env_get(const struct strlist *env, const char *name)
{
	char **entry = env_find(env, name);

	return entry ? *entry + strlen(name) + 1 : NULL;
}

void env_set(struct strlist *env, const char *name, const char *value)
{
	char *text = xasprintf("%s=%s", name, value);
	char **entry = env_find(env, name);

	if (!entry) {
		strlist_adopt(env, text);
		return;
	}
	free(*entry);
	*entry = text;
}

void env_unset(struct strlist *env, const char *name)
{
	char **entry = env_find(env, name);

	if (!entry)
		return;
	free(*entry);
	memmove(entry, entry + 1, (size_t)(env->items + env->count - entry) * sizeof(char *));
	env->count--;
}
