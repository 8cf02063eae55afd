#include "script/comment.h"

#include "base/mem.h"

#include <ctype.h>
#include <string.h>

static const struct {
	const char *open, *close;
} blocks[] = {{"/*", "*/"}, {"<!--", "-->"}, {"(*", "*)"}, {"{-", "-}"}};

static bool has_at(const struct line *line, const char *at, const char *text)
{
	size_t length = strlen(text);

	return (size_t)(line->end - at) >= length && *at == *text && memcmp(at, text, length) == 0;
}

static bool is_one_of(const struct line *line, const char *at, const char *set)
{
	return at < line->end && *at && strchr(set, *at);
}

struct line line_before_first(const char *text, size_t length)
{
	bool marked = length >= 3 && memcmp(text, "\ufeff", 3) == 0;

	return (struct line){
		.next = marked ? text + 3 : text,
		.text_end = text + length,
		.ending = memchr(text, '\n', length) ? '\n' : '\r',
	};
}

bool line_advance(struct line *line)
{
	if (line->next == line->text_end)
		return false;

	const char *end = memchr(line->next, line->ending, line->text_end - line->next);

	line->start = line->next;
	line->end = end ? end : line->text_end;
	line->next = end ? end + 1 : line->text_end;
	line->number++;
	while (line->end > line->start && isspace((unsigned char)line->end[-1]))
		line->end--;
	return true;
}

const char *line_skip_space(const struct line *line, const char *at)
{
	for (;;) {
		if (at < line->end && isspace((unsigned char)*at))
			at++;
		else if (has_at(line, at, "\u00a0"))
			at += strlen("\u00a0");
		else
			return at;
	}
}

const char *line_word_end(const struct line *line, const char *at)
{
	while (at < line->end && (isalnum((unsigned char)*at) || *at == '-' || *at == '_'))
		at++;
	return at;
}

/* The length of the comment marker, or part of one, at `at`; else 0. */
static size_t marker_length(const struct line *line, const char *at)
{
	static const char *const longer[] = {"(*", "{-", "!$", "' ", ".. ", "::", "\"\"\""};

	if (at == line->end || isalnum((unsigned char)*at))
		return 0;
	for (size_t i = 0; i < COUNT_OF(longer); i++)
		if (has_at(line, at, longer[i]))
			return strlen(longer[i]);
	return is_one_of(line, at, "/*#;!%@-<>");
}

static const char *skip_markers(const struct line *line, const char *at)
{
	for (;;) {
		at = line_skip_space(line, at);

		size_t length = marker_length(line, at);

		if (!length)
			return at;
		at += length;
	}
}

const char *line_first_word(const struct line *line)
{
	/* Fixed-form Fortran, m4 and batch files start a comment with a word. */
	static const char *const words[] = {"C", "c", "dnl", "REM", "rem"};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (has_at(line, line->start, words[i]) &&
		    is_one_of(line, line->start + strlen(words[i]), " \t"))
			return skip_markers(line, line->start + strlen(words[i]));
	return skip_markers(line, line->start);
}

/* False for a comment, and for another tool's directive such as `CHECK: # text`. */
static bool starts_with_code(const struct line *line, const char *at)
{
	const char *word_end = line_word_end(line, at);

	if (has_at(line, at, "#include") || has_at(line, at, "#define") ||
	    has_at(line, at, "#pragma"))
		return true;
	return line_first_word(line) == at && at < line->end &&
	       !(isupper((unsigned char)*at) && is_one_of(line, word_end, ":"));
}

/* In code, # ; and ! have other uses unless they stand apart. */
static bool starts_comment(const struct line *line, const char *at)
{
	return has_at(line, at, "//") || has_at(line, at, "/*") ||
	       (isblank((unsigned char)at[-1]) && is_one_of(line, at, "#;!") &&
		is_one_of(line, at + 1, " \t#;!"));
}

const char *line_trailing_comment(const struct line *line)
{
	const char *at = line_skip_space(line, line->start);
	char quote = 0;

	if (!starts_with_code(line, at))
		return NULL;
	for (at++; at < line->end; at++) {
		if (quote && *at == '\\' && at + 1 < line->end)
			at++;
		else if (quote)
			quote = *at == quote ? 0 : quote;
		else if (*at == '"' || *at == '\'')
			quote = *at;
		else if (starts_comment(line, at))
			return skip_markers(line, at);
	}
	return NULL;
}

const char *line_comment_end(const struct line *line, const char *keyword, bool maybe_inside)
{
	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		size_t length = strlen(blocks[i].close);

		if ((size_t)(line->end - keyword) <= length ||
		    !has_at(line, line->end - length, blocks[i].close))
			continue;

		const char *close = line->end - length;

		if (memmem(line->start, keyword - line->start, blocks[i].open,
			   strlen(blocks[i].open)) ||
		    (maybe_inside && isblank((unsigned char)close[-1])))
			return close;
	}
	return line->end;
}
