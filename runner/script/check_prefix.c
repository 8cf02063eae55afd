#include "script/check_prefix.h"

#include "base/text.h"
#include "script/expand.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Reads the lists after --check-prefix, -check-prefixes, --comment-prefixes and their like. */
static void add_prefixes(const char *command, struct strlist *prefixes)
{
	for (const char *at = command; (at = strstr(at, "-prefix"));) {
		at += strlen("-prefix");
		text_take(&at, "es");
		if (*at != '=' && !isblank((unsigned char)*at))
			continue;
		at += strspn(at, "= \t");

		char *list = xstrndup(at, strcspn(at, " \t|;&<>)"));

		strlist_split(prefixes, list, ",'\"%{}");
		at += strlen(list);
		free(list);
	}
}

void check_prefixes_find(const struct script *script, const struct plan_context *context,
			 struct strlist *prefixes)
{
	struct expander expander = {.context = context};
	struct error ignored;
	size_t distinct = 0;
	int rc = 0;

	for (size_t i = 0; i < script->count; i++) {
		enum keyword keyword = script->directives[i].keyword;
		const char *value = buf_text(&script->directives[i].value);
		char *command = NULL;

		if (keyword == KEYWORD_RUN && rc == 0)
			rc = expander_apply(&expander, value, &command, &ignored);
		else if (keyword_in(keyword, DEFINITION_KEYWORDS) && rc == 0)
			rc = expander_define(&expander, value, keyword == KEYWORD_REDEFINE,
					     &ignored);
		if (keyword == KEYWORD_RUN || keyword_in(keyword, DEFINITION_KEYWORDS))
			add_prefixes(value, prefixes);
		if (command)
			add_prefixes(command, prefixes);
		free(command);
		/* Most lines repeat the same few. */
		if (prefixes->count > 2 * distinct) {
			strlist_sort_unique(prefixes);
			distinct = prefixes->count;
		}
	}
	expander_clear(&expander);
	strlist_sort(prefixes);
}

static int compare_to_item(const void *word, const void *item)
{
	return strcmp(word, *(char *const *)item);
}

bool check_prefixes_have(const struct strlist *prefixes, const char *word)
{
	return prefixes->count &&
	       bsearch(word, prefixes->items, prefixes->count, sizeof(char *), compare_to_item);
}
