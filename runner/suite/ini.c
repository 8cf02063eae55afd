#include "suite/ini.h"

#include "base/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* In the order of enum ini_section. */
static const char *const sections[] = {"suite",       "parameters", "substitutions",
				       "environment", "features",   "defaults"};

static const char *const suite_keys[] = {
	"name",     "source",  "output", "suffixes",         "excludes",        "features",
	"requires", "timeout", "shell",  "timing-sensitive", "pass-environment"};

struct reader {
	struct ini *ini;
	const char *line, *next; /* the line that inih is at, and the one after it */
	unsigned number;
	bool failed;
	struct error *err;
};

static char *next_line(char *out, int size, void *context)
{
	struct reader *reader = context;
	size_t length = strcspn(reader->next, "\r\n");

	if (!*reader->next || reader->failed || length >= (size_t)size)
		return NULL;
	reader->line = reader->next;
	reader->next += length;
	reader->next += *reader->next == '\r';
	reader->next += *reader->next == '\n';
	reader->number++;
	out[length] = '\0';
	return memcpy(out, reader->line, length);
}

static char *lowered(const char *text)
{
	char *copy = text_trimmed(text, strlen(text));

	for (char *c = copy; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return copy;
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

static int add_entry(struct reader *reader, const char *heading, const char *key, const char *value)
{
	if (!*heading)
		return error_set(reader->err, "'%s' is in no section; put [suite] above it", key);

	char *name = lowered(heading);
	int section = look_up(name, "section", sections, COUNT_OF(sections), reader->err);

	free(name);
	if (section < 0)
		return -1;

	struct ini_entry *entry = APPEND(reader->ini->entries, reader->ini->count);
	size_t split = strcspn(reader->line, "=\r\n");

	entry->section = section;
	entry->line = reader->number;
	if (text_after(key, "%{") && !strchr(key, '}') && reader->line[split] == '=') {
		/* inih also splits at a colon, which a name like %{cc:fast} may hold. */
		value = reader->line + split + 1;
		entry->key = text_trimmed(reader->line, split);
		entry->value = text_trimmed(value, strcspn(value, "\r\n"));
	} else {
		entry->key = section == INI_SUITE || section == INI_DEFAULTS ? lowered(key)
									     : xstrdup(key);
		entry->value = xstrdup(value);
	}
	return check_entry(reader->ini, entry, reader->err);
}

static int on_entry(void *context, const char *heading, const char *key, const char *value)
{
	struct reader *reader = context;

	reader->failed = add_entry(reader, heading, key, value) < 0;
	return !reader->failed;
}

int ini_read_text(struct ini *ini, const char *path, const char *text, size_t length,
		  struct error *err)
{
	struct reader reader = {.ini = ini, .next = text, .err = err};

	ini->path = xstrdup(path);
	if (strlen(text) != length)
		return error_set(err, "%s:1: the file holds NUL bytes; save it as UTF-8", path);

	ini_allow_inline_comments = false;
	ini_allow_multiline = false;
	ini_stop_on_first_error = true;
	ini_use_stack = false;
	ini_initial_alloc = ini_max_line = (int)length + 3;
	int line = ini_parse_stream(next_line, &reader, on_entry, &reader);

	if (reader.failed)
		return error_wrap(err, "%s:%u", path, reader.number);
	if (line)
		return error_set(err,
				 "%s:%d: expected [section] or KEY = VALUE on one line; a comment "
				 "starts with # or ;",
				 path, line);
	return 0;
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
