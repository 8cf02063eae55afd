#include "script/condition.h"

#include "base/text.h"
#include "script/python_regex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each reader returns 1 or 0 for what it read, or -1. Nothing is skipped once the answer is known,
 * so that a mistake shows on every machine. */
struct reader {
	const char *at;
	const struct strlist *features;
	unsigned depth;
	struct error *err;
};

/* The length of the {{regex}} at `at`, or 0. */
static size_t braced_length(const char *at)
{
	const char *end = text_after(at, "{{") && at[2] ? strstr(at + 3, "}}") : NULL;

	return end ? (size_t)(end + 2 - at) : 0;
}

static size_t name_length(const char *name)
{
	for (const char *at = name;;) {
		bool plain = isalnum((unsigned char)*at) || (*at && strchr("-+=._", *at));
		size_t length = plain ? 1 : braced_length(at);

		if (!length)
			return at - name;
		at += length;
	}
}

static int matches_a_feature(const char *name, const struct strlist *features, struct error *err)
{
	struct buf pattern = {0};
	struct regex regex;

	for (const char *at = name; *at;) {
		size_t length = braced_length(at);

		if (length)
			buf_printf(&pattern, "(?:%.*s)", (int)length - 4, at + 2);
		else
			buf_printf(&pattern, "%s%c", isalnum((unsigned char)*at) ? "" : "\\", *at);
		at += length ? length : 1;
	}

	int found = python_regex_compile(&regex, buf_text(&pattern),
					 PCRE2_ANCHORED | PCRE2_ENDANCHORED, err);

	if (found == 0)
		found = regex_search(&regex, "true", strlen("true"), 0, err);
	for (size_t i = 0; features && i < features->count && found == 0; i++)
		found = regex_search(&regex, features->items[i], strlen(features->items[i]), 0,
				     err);
	regex_clear(&regex);
	buf_clear(&pattern);
	return found;
}

static bool take(struct reader *reader, const char *token)
{
	reader->at = text_skip_space(reader->at);
	return text_take(&reader->at, token);
}

static int expected(const struct reader *reader, const char *what)
{
	if (!*reader->at)
		return error_set(reader->err, "expected %s at the end", what);
	return error_set(reader->err, "expected %s before '%.40s'", what, reader->at);
}

static int read_feature(struct reader *reader)
{
	size_t length = name_length(reader->at);

	if (!length)
		return expected(reader, "a feature, '!' or '('");

	char *name = xstrndup(reader->at, length);
	int value = strchr(name, '{')
			    ? matches_a_feature(name, reader->features, reader->err)
			    : strcmp(name, "true") == 0 ||
				      (reader->features && strlist_has(reader->features, name));

	free(name);
	reader->at += length;
	return value;
}

static int read_alternatives(struct reader *reader);

static int read_operand(struct reader *reader)
{
	bool negated = false;
	int value;

	while (take(reader, "!"))
		negated = !negated;
	if (take(reader, "(")) {
		if (++reader->depth > NESTING_LIMIT)
			return error_set(reader->err, "nested deeper than the limit of %d",
					 NESTING_LIMIT);
		value = read_alternatives(reader);
		reader->depth--;
		if (value >= 0 && !take(reader, ")"))
			return expected(reader, "'&&', '||' or ')'");
	} else {
		value = read_feature(reader);
	}
	return value < 0 ? -1 : value != negated;
}

static int read_alternatives(struct reader *reader)
{
	bool any = false;

	do {
		bool all = true;

		do {
			int value = read_operand(reader);

			if (value < 0)
				return -1;
			all = all && value;
		} while (take(reader, "&&"));
		any = any || all;
	} while (take(reader, "||"));
	return any;
}

int condition_evaluate(const char *text, const struct strlist *features, struct error *err)
{
	struct reader reader = {.at = text, .features = features, .err = err};
	int value = read_alternatives(&reader);

	if (value >= 0 && *reader.at)
		value = expected(&reader, "'&&' or '||'");
	return value < 0 ? error_wrap(err, "bad condition '%.200s'", text) : value;
}

void condition_list_features(const char *text, struct strlist *names)
{
	while (*text) {
		size_t length = name_length(text);

		if (!length) {
			if (text_after(text, "{{"))
				return;
			text++;
			continue;
		}
		strlist_adopt(names, xstrndup(text, length));
		text += length;
	}
}
