#include "script/directive.h"

#include "base/text.h"
#include "script/comment.h"
#include "script/expand.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* These share one sequence: a line of one kind cannot continue past a line of another. */
#define SEQUENCE_KEYWORDS (COMMAND_KEYWORDS | DEFINITION_KEYWORDS)

/* A keyword in a line. */
struct keyword_match {
	enum keyword keyword;
	const char *start, *value;
	bool prefixed;
};

struct scanner {
	struct script *script;
	struct line line;
	size_t latest[KEYWORD_COUNT]; /* 1 + the index of the last directive of each sequence */
	size_t text_bytes;
};

static bool find_lull_keyword(const struct scanner *scanner, const char *word,
			      struct keyword_match *out)
{
	const struct line *line = &scanner->line;

	if (!word || word == line->end || !isupper((unsigned char)*word))
		return false;

	const char *end = line_word_end(line, word);
	size_t skip = strlen(KEYWORD_PREFIX);
	bool prefixed = (size_t)(end - word) > skip && memcmp(word, KEYWORD_PREFIX, skip) == 0;
	const char *name = prefixed ? word + skip : word;
	enum keyword keyword = keyword_find(name, end - name);

	if (!keyword_in(keyword, LULL_KEYWORDS) || end == line->end ||
	    *end != keyword_terminator(keyword) ||
	    (!prefixed && keyword_in(keyword, scanner->script->foreign)))
		return false;
	*out = (struct keyword_match){keyword, word, end + 1, prefixed};
	return true;
}

static bool find_lit_keyword(const struct line *line, struct keyword_match *out)
{
	for (const char *at = line->start + 1; at < line->end; at++) {
		if ((*at != ':' && *at != '.') || !isupper((unsigned char)at[-1]))
			continue;
		for (enum keyword keyword = 0; keyword <= KEYWORD_END; keyword++) {
			const char *name = keyword_name(keyword);
			size_t length = strlen(name);

			if (*at == keyword_terminator(keyword) &&
			    (size_t)(at - line->start) >= length &&
			    memcmp(at - length, name, length) == 0) {
				*out = (struct keyword_match){keyword, at - length, at + 1, false};
				return true;
			}
		}
	}
	return false;
}

/* The keyword that starts first wins, and the rest of the line is its value. */
static bool find_keyword(const struct scanner *scanner, struct keyword_match *out)
{
	const struct line *line = &scanner->line;
	struct keyword_match trailing;

	if (find_lull_keyword(scanner, line_first_word(line), out))
		return true;

	bool found = line->start < line->end && find_lit_keyword(line, out);

	if (find_lull_keyword(scanner, line_trailing_comment(line), &trailing) &&
	    (!found || trailing.start < out->start)) {
		*out = trailing;
		return true;
	}
	return found;
}

/* Reads the `)`, `+1)` or ` - 2)` after `%(line`. Returns what follows it, or NULL. */
static const char *read_line_offset(const char *at, long *offset)
{
	const char *sign = at + strspn(at, " ");

	*offset = 0;
	if (*at == ')')
		return at + 1;
	if (*sign != '+' && *sign != '-')
		return NULL;

	const char *number = sign + 1 + strspn(sign + 1, " ");
	size_t digits = strspn(number, "0123456789");

	if (!digits || digits > 9 || number[digits] != ')')
		return NULL;
	*offset = strtol(number, NULL, 10) * (*sign == '-' ? -1 : 1);
	return number + digits + 1;
}

static void add_with_line_numbers(struct buf *out, const char *text, unsigned line)
{
	for (const char *at; (at = strstr(text, "%(line"));) {
		long offset;
		const char *after = at + strlen("%(line"), *rest = read_line_offset(after, &offset);

		buf_add(out, text, (rest ? at : after) - text);
		if (rest)
			buf_printf(out, "%ld", line + offset);
		text = rest ? rest : after;
	}
	buf_add_text(out, text);
}

static void trim_end(struct buf *value)
{
	while (value->length && isspace((unsigned char)value->data[value->length - 1]))
		buf_truncate(value, value->length - 1);
}

static bool ends_in_backslash(const struct buf *value)
{
	return value->length && value->data[value->length - 1] == '\\';
}

/* The directive that this line belongs to: a new one, or an earlier one made ready for more. */
static struct directive *directive_for(struct scanner *scanner, const struct keyword_match *match)
{
	struct script *script = scanner->script;
	enum keyword keyword = match->keyword;
	size_t *latest =
		&scanner->latest[keyword_in(keyword, SEQUENCE_KEYWORDS) ? KEYWORD_RUN : keyword];
	struct directive *directive = *latest ? &script->directives[*latest - 1] : NULL;

	if (directive && directive->keyword == keyword && directive->unfinished) {
		buf_truncate(&directive->value, directive->value.length - 1);
		if (keyword_in(keyword, DEFINITION_KEYWORDS)) {
			trim_end(&directive->value);
			buf_add_text(&directive->value, directive->value.length ? " " : "");
		}
	} else if (directive && keyword == KEYWORD_SNIPPET &&
		   directive->last_line + 1 == scanner->line.number) {
		buf_add_char(&directive->value, '\n');
	} else {
		directive = APPEND(script->directives, script->count);
		directive->keyword = keyword;
		directive->line = scanner->line.number;
		directive->prefixed = match->prefixed;
		*latest = script->count;
	}
	directive->last_line = scanner->line.number;
	return directive;
}

static int add_line(struct scanner *scanner, const struct keyword_match *match, struct error *err)
{
	const struct line *line = &scanner->line;
	enum keyword keyword = match->keyword;
	bool ours = keyword_in(keyword, LULL_KEYWORDS);
	const char *start = match->value, *end = line->end;

	if (ours || !scanner->script->as_lit)
		end = line_comment_end(line, match->start, ours);

	struct directive *directive = directive_for(scanner, match);
	bool continued = directive->unfinished;

	/* A continued command keeps its leading space; nothing else separates the two parts. */
	if (!continued || !keyword_in(keyword, COMMAND_KEYWORDS))
		start = line_skip_space(line, start);
	while (end > start && isspace((unsigned char)end[-1]))
		end--;

	size_t length = end > start ? end - start : 0;

	if (directive->value.length + length > COMMAND_LIMIT)
		return error_set(err, "longer than the limit of %d KiB", COMMAND_LIMIT >> 10);
	scanner->text_bytes += length;
	if (scanner->text_bytes > DIRECTIVE_TEXT_LIMIT)
		return error_set(err,
				 "the test's directives are longer than the limit of %d MiB in "
				 "all; split the test",
				 DIRECTIVE_TEXT_LIMIT >> 20);
	if (memchr(start, '\0', length))
		return error_set(err, "the line holds a NUL byte; remove it");
	if (continued && !length && keyword_in(keyword, DEFINITION_KEYWORDS | CONDITION_KEYWORDS))
		return error_set(err, "the line before ends in '\\', but this one is empty");

	char *text = xstrndup(start, length);

	if (keyword_in(keyword, SEQUENCE_KEYWORDS))
		add_with_line_numbers(&directive->value, text, line->number);
	else
		buf_add_text(&directive->value, text);
	free(text);
	directive->unfinished = keyword_in(keyword, SEQUENCE_KEYWORDS | CONDITION_KEYWORDS) &&
				ends_in_backslash(&directive->value);
	return 0;
}

int script_scan(struct script *script, unsigned *line, struct error *err)
{
	struct scanner scanner = {script, .line = line_before_first(script->text, script->length)};
	struct keyword_match match;

	script_clear(script);
	while (line_advance(&scanner.line)) {
		if (!find_keyword(&scanner, &match))
			continue;
		if (match.keyword == KEYWORD_END) {
			const char *end = script->as_lit ? scanner.line.end
							 : line_comment_end(&scanner.line,
									    match.start, false);

			if (line_skip_space(&scanner.line, match.value) < end)
				continue;
			script->length = scanner.line.end - script->text;
			break;
		}
		*line = scanner.line.number;
		script->present |= KEYWORD_BIT(match.keyword);
		if (add_line(&scanner, &match, err) < 0)
			return error_wrap(err, "%s", keyword_name(match.keyword));
		if (script->count > DIRECTIVE_LIMIT)
			return error_set(err, "over the limit of %d directives in one test",
					 DIRECTIVE_LIMIT);
	}
	return 0;
}

void script_clear(struct script *script)
{
	for (size_t i = 0; i < script->count; i++)
		buf_clear(&script->directives[i].value);
	free(script->directives);
	script->directives = NULL;
	script->count = 0;
	script->present = 0;
}
