/* inih does not serve here: as most systems build it, it cuts a line at 200 bytes or at " ;". */
#include "suite/ini.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* In the order of enum ini_section. */
static const char *const sections[] = {"suite",       "parameters", "substitutions",
				       "environment", "features",   "defaults"};

static const char *const suite_keys[] = {
	"name",     "source",     "output", "suffixes",         "excludes",         "features",
	"requires", "timeout",    "shell",  "timing-sensitive", "pass-environment", "format",
	"deflake",  "skip-sleeps"};

static void make_lower_case(char *text)
{
	for (; *text; text++)
		*text = (char)tolower((unsigned char)*text);
}

/* The position of `word` among `known`, or -1 with an error. */
static int look_up(const char *word, const char *what, const char *const *known, size_t count,
		   struct error *err)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(word, known[i]) == 0)
			return (int)i;

	const char *near = text_suggest(word, known, count);
	struct buf listed = {0};

	if (near)
		return error_set(err, "unknown %s '%s'; did you mean '%s'?", what, word, near);
	for (size_t i = 0; i < count; i++)
		buf_printf(&listed, "%s%s", i ? ", " : "", known[i]);
	error_format(err, "unknown %s '%s'; use one of %s", what, word, buf_text(&listed));
	buf_clear(&listed);
	return -1;
}

static int check_key(const struct ini_entry *entry, struct error *err)
{
	const char *key = entry->key, *allowed = NULL;

	if (!*key)
		return error_set(err, "a name is missing before the '='");
	if (entry->section == INI_SUITE)
		return look_up(key, "key", suite_keys, COUNT_OF(suite_keys), err);
	if (entry->section == INI_ENVIRONMENT || entry->section == INI_PARAMETERS)
		allowed = NAME_CHARACTERS "-.";
	if (entry->section == INI_FEATURES)
		allowed = NAME_CHARACTERS "-.+";
	if (allowed && key[strspn(key, allowed)])
		return error_set(err, "'%s' cannot be a name in [%s]; use letters, digits, _ and -",
				 key, sections[entry->section]);
	return 0;
}

static int check_entry(const struct ini *ini, const struct ini_entry *entry, struct error *err)
{
	if (ini->count > INI_ENTRY_LIMIT)
		return error_set(err, "more than the limit of %d settings", INI_ENTRY_LIMIT);
	if (strstr(entry->key, NO_BREAK_SPACE) || text_after(entry->value, NO_BREAK_SPACE) ||
	    (entry->section == INI_SUITE && strstr(entry->value, NO_BREAK_SPACE)))
		return error_set(err, "the line has a no-break space; type a plain one");
	for (const struct ini_entry *other = ini->entries; other < entry; other++)
		if (other->section == entry->section && strcmp(other->key, entry->key) == 0 &&
		    entry->section != INI_DEFAULTS)
			return error_set(err, "'%s' is already set on line %u; keep one of them",
					 entry->key, other->line);
	return check_key(entry, err);
}

/* The '=' or ':' that ends the key, or NULL. A name like %{cc:fast} may hold a colon. */
static const char *find_separator(const char *line)
{
	const char *first = strpbrk(line, "=:"), *equals = strchr(line, '=');

	return equals && text_after(line, "%{") && !memchr(line, '}', first - line) ? equals
										    : first;
}

static int add_entry(struct ini *ini, const char *heading, const char *line, unsigned number,
		     struct error *err)
{
	const char *separator = *line == '[' ? NULL : find_separator(line);

	if (!separator)
		return error_set(err, "expected [section] or KEY = VALUE on one line; a comment "
				      "starts with # or ;");

	struct ini_entry *entry = APPEND(ini->entries, ini->count);

	entry->line = number;
	entry->key = text_trimmed(line, separator - line);
	entry->value = text_trimmed(separator + 1, strlen(separator + 1));
	if (!*heading)
		return error_set(err, "'%s' is in no section; put [suite] above it", entry->key);

	int section = look_up(heading, "section", sections, COUNT_OF(sections), err);

	if (section < 0)
		return -1;
	entry->section = section;
	if (section == INI_SUITE || section == INI_DEFAULTS)
		make_lower_case(entry->key);
	return check_entry(ini, entry, err);
}

/* Returns the line at *text, trimmed, and moves *text to the next. */
static char *take_line(const char **text)
{
	size_t length = strcspn(*text, "\r\n");
	char *line = text_trimmed(*text, length);

	*text += length;
	*text += **text == '\r';
	*text += **text == '\n';
	return line;
}

int ini_read_text(struct ini *ini, const char *path, const char *text, size_t length,
		  struct error *err)
{
	ini->path = xstrdup(path);
	if (strlen(text) != length)
		return error_set(err, "%s:1: the file holds NUL bytes; save it as UTF-8", path);
	if (text_after(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);

	char *heading = xstrdup("");
	int rc = 0;

	for (unsigned number = 1; rc == 0 && *text; number++) {
		char *line = take_line(&text);

		if (*line == '[' && strchr(line, ']')) {
			free(heading);
			heading = text_trimmed(line + 1, strcspn(line + 1, "]"));
			make_lower_case(heading);
		} else if (*line && !strchr("#;", *line) &&
			   add_entry(ini, heading, line, number, err) < 0) {
			rc = error_wrap(err, "%s:%u", path, number);
		}
		free(line);
	}
	free(heading);
	return rc;
}

const struct ini_entry *ini_find(const struct ini *ini, const char *key)
{
	for (size_t i = 0; i < ini->count; i++)
		if (ini->entries[i].section == INI_SUITE && strcmp(ini->entries[i].key, key) == 0)
			return &ini->entries[i];
	return NULL;
}

int ini_check_length(size_t length, struct error *err)
{
	if (length > INI_SIZE_LIMIT)
		return error_set(err, "the value grows past the limit of %d KiB",
				 INI_SIZE_LIMIT / 1024);
	return 0;
}

void ini_clear(struct ini *ini)
{
	for (size_t i = 0; i < ini->count; i++) {
		free(ini->entries[i].key);
		free(ini->entries[i].value);
	}
	free(ini->entries);
	free(ini->path);
	*ini = (struct ini){0};
}
