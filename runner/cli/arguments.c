#include "cli/arguments.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum {
	FILE_SIZE_LIMIT = 64 << 20,
	FILE_DEPTH_LIMIT = 16,
};

static int add_nested(struct strlist *arguments, const char *word, unsigned depth,
		      struct error *err)
{
	if (word[0] != '@') {
		strlist_add(arguments, word);
		return 0;
	}
	if (depth == FILE_DEPTH_LIMIT)
		return error_set(err, "%s is more than %d files deep; does it name itself?", word,
				 FILE_DEPTH_LIMIT);

	struct strlist lines = {0};
	struct buf text = {0};
	int rc = file_read(word + 1, FILE_SIZE_LIMIT, &text, err);
	const char *after_mark = text_after(buf_text(&text), BYTE_ORDER_MARK);

	if (rc == 0 && strlen(buf_text(&text)) != text.length)
		rc = error_set(err, "%s holds NUL bytes; save it as UTF-8", word + 1);
	strlist_split(&lines, after_mark ? after_mark : buf_text(&text), "\r\n");
	for (size_t i = 0; rc == 0 && i < lines.count; i++)
		rc = add_nested(arguments, lines.items[i], depth + 1, err);
	strlist_clear(&lines);
	buf_clear(&text);
	return rc;
}

int arguments_add(struct strlist *arguments, const char *word, struct error *err)
{
	return add_nested(arguments, word, 0, err);
}

/* Returns what follows the word, or NULL when a quote is left open. */
static const char *read_word(const char *text, struct buf *word)
{
	char quote = '\0';

	for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
		if (*text == '\\' && text[1] &&
		    (!quote || (quote == '"' && strchr("\"\\", text[1]))))
			buf_add_char(word, *++text);
		else if (*text == quote)
			quote = '\0';
		else if (!quote && (*text == '"' || *text == '\''))
			quote = *text;
		else
			buf_add_char(word, *text);
	}
	return quote ? NULL : text;
}

int arguments_split(struct strlist *arguments, const char *text, struct error *err)
{
	int rc = 0;

	while (rc == 0 && *(text = text_skip_space(text))) {
		struct buf word = {0};

		text = read_word(text, &word);
		rc = text ? arguments_add(arguments, buf_text(&word), err)
			  : error_set(err, "a quote is not closed");
		buf_clear(&word);
	}
	return rc;
}

char *arguments_join(const struct strlist *words)
{
	struct buf line = {0};

	for (size_t i = 0; i < words->count; i++) {
		if (i)
			buf_add_char(&line, ' ');
		text_add_quoted(&line, words->items[i]);
	}
	return buf_detach(&line);
}
