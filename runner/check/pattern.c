#include "check/pattern.h"

#include "base/text.h"
#include "check/ere.h"

#include <stdlib.h>
#include <string.h>

enum {
	PIECE_LIMIT = 2000
};

static struct piece *add_piece(struct pattern *pattern, enum piece_kind kind, const char *text,
			       size_t length)
{
	struct piece *piece = APPEND(pattern->pieces, pattern->piece_count);

	piece->kind = kind;
	buf_add(&piece->text, text, length);
	return piece;
}

static int declare_string(struct variable *variable, struct error *err)
{
	if (variable->is_number)
		return error_set(err, "%s is already a numeric variable", variable->name);
	variable->is_string = true;
	return 0;
}

static int parse_number_block(struct piece *piece, const char *body,
			      const struct pattern_rules *rules, struct error *err)
{
	if (expression_parse(&piece->expression, body, rules->line, rules->variables, err) < 0)
		return -1;
	piece->defines = piece->expression.defines;
	piece->kind = piece->expression.term_count ? PIECE_NUMBER : PIECE_REGEX;
	if (piece->kind == PIECE_REGEX)
		number_format_add_regex(&piece->text, piece->expression.format);
	return 0;
}

/* Without a #, only @LINE, @LINE+N and @LINE-N, and N is decimal even with zeros in front. */
static int parse_line_block(struct piece *piece, const char *body,
			    const struct pattern_rules *rules, struct error *err)
{
	const char *at = body;
	wide_int offset = 0;
	bool named = text_take(&at, "@LINE"), minus = text_take(&at, "-");

	if ((minus || text_take(&at, "+")) && number_parse(&at, 10, &offset, err) < 0)
		return -1;
	if (!named || *at || offset != (int)offset)
		return error_set(err, "expected @LINE, @LINE+N or @LINE-N; [[#...]] allows more");

	char *sum = xasprintf("@LINE %c %d", minus ? '-' : '+', (int)offset);
	int rc = parse_number_block(piece, sum, rules, err);

	free(sum);
	return rc;
}

static int parse_string_block(struct pattern *pattern, struct piece *piece, const char *body,
			      const struct pattern_rules *rules, struct error *err)
{
	size_t length = variable_name_length(body);

	if (!length || (body[length] && body[length] != ':'))
		return error_set(err, "expected [[NAME]] or [[NAME:regex]]; for the brackets "
				      "themselves write {{\\[\\[}} or use {LITERAL}");

	struct variable *variable = variables_get(rules->variables, body, length);

	if (body[length]) {
		const char *ere = body + length + 1;

		piece->kind = PIECE_REGEX;
		piece->defines = variable;
		if (declare_string(variable, err) < 0)
			return -1;
		return *ere ? ere_translate(ere, &piece->text, &pattern->spans_lines, err) : 0;
	}
	for (size_t i = pattern->piece_count; variable->is_string && i--;) {
		if (pattern->pieces[i].defines == variable) {
			pattern->pieces[i].is_referenced = true;
			piece->kind = PIECE_BACKREFERENCE;
			piece->refers_to = i;
			return 0;
		}
	}
	piece->kind = PIECE_STRING;
	piece->uses = variable;
	return 0;
}

/* The ]] that ends a block, skipping those of a regex's sets; NULL when there is none. */
static const char *find_block_end(const char *at)
{
	for (int depth = 0; *at && depth >= 0; at++) {
		if (!depth && text_after(at, "]]"))
			return at;
		if (*at == '\\' && at[1])
			at++;
		else
			depth += (*at == '[') - (*at == ']');
	}
	return NULL;
}

/* Reads the {{regex}} or [[block]] at *at. */
static int parse_block(struct pattern *pattern, const char **at, const struct pattern_rules *rules,
		       struct error *err)
{
	const char *start = *at;
	bool is_regex = *start == '{';
	const char *end = is_regex ? strstr(start, "}}") : find_block_end(start + 2);

	if (!end)
		return error_set(err, "'%.40s' has no matching %s", start, is_regex ? "}}" : "]]");
	*at = end + 2;

	char *body = xstrndup(start + 2, end - start - 2);
	struct piece *piece = add_piece(pattern, PIECE_REGEX, "", 0);
	int rc;

	piece->written = (struct extent){start - pattern->text, *at - pattern->text};
	if (is_regex)
		rc = ere_translate(body, &piece->text, &pattern->spans_lines, err);
	else if (*body == '#')
		rc = parse_number_block(piece, body + 1, rules, err);
	else if (*body == '@')
		rc = parse_line_block(piece, body, rules, err);
	else
		rc = parse_string_block(pattern, piece, body, rules, err);
	if (rc < 0 && !is_regex)
		error_prefix(err, "in [[%.200s]]", body);
	free(body);
	return rc;
}

/* Of three opening brackets, the first is text. */
static bool at_block(const char *at)
{
	return (at[0] == '{' && at[1] == '{') || (at[0] == '[' && at[1] == '[' && at[2] != '[');
}

static int parse_pieces(struct pattern *pattern, const struct pattern_rules *rules,
			struct error *err)
{
	for (const char *at = pattern->text; *at;) {
		const char *start = at;

		if (pattern->piece_count >= PIECE_LIMIT)
			return error_set(err, "the pattern has more parts than the limit of %d",
					 PIECE_LIMIT);
		while (*at && !at_block(at))
			at++;
		if (at > start)
			add_piece(pattern, PIECE_TEXT, start, at - start);
		else if (parse_block(pattern, &at, rules, err) < 0)
			return -1;
	}
	return 0;
}

int pattern_parse(struct pattern *out, const char *text, size_t length,
		  const struct pattern_rules *rules, struct error *err)
{
	bool strict = rules->options->strict_whitespace;
	const char *line_start = strict ? "^" : "^ *", *line_end = strict ? "$" : " *$";

	*out = (struct pattern){.text = xstrndup(text, length),
				.ignore_case = rules->options->ignore_case};
	if (memchr(text, '\0', length))
		return error_set(err, "a NUL byte in a pattern is not supported");
	if (rules->literal) {
		add_piece(out, PIECE_TEXT, text, length);
		return 0;
	}
	if (rules->full_lines)
		add_piece(out, PIECE_REGEX, line_start, strlen(line_start));
	if (parse_pieces(out, rules, err) < 0)
		return -1;
	if (rules->full_lines)
		add_piece(out, PIECE_REGEX, line_end, strlen(line_end));
	return 0;
}

void pattern_clear(struct pattern *pattern)
{
	for (size_t i = 0; i < pattern->piece_count; i++) {
		buf_clear(&pattern->pieces[i].text);
		expression_clear(&pattern->pieces[i].expression);
	}
	free(pattern->pieces);
	free(pattern->text);
	*pattern = (struct pattern){0};
}

int pattern_substitute(struct pattern *pattern, const struct variables *variables,
		       struct error *err)
{
	for (size_t i = 0; i < pattern->piece_count; i++) {
		struct piece *piece = &pattern->pieces[i];
		wide_int value;

		if (piece->kind == PIECE_STRING) {
			buf_truncate(&piece->text, 0);
			if (variable_require(variables, piece->uses, true, err) < 0)
				return -1;
			buf_add(&piece->text, piece->uses->text.data, piece->uses->text.length);
		} else if (piece->kind == PIECE_NUMBER) {
			buf_truncate(&piece->text, 0);
			if (expression_evaluate(&piece->expression, variables, &value, err) < 0 ||
			    number_write(&piece->text, value, piece->expression.format, err) < 0)
				return -1;
		}
	}
	return 0;
}

int pattern_capture(const struct pattern *pattern, const char *input, const struct extent *spans,
		    const struct variables *variables, struct error *err)
{
	for (size_t i = 0; i < pattern->piece_count; i++) {
		struct variable *variable = pattern->pieces[i].defines;

		if (!variable)
			continue;
		buf_truncate(&variable->text, 0);
		buf_add(&variable->text, input + spans[i].start, spans[i].end - spans[i].start);
		if (!variable->is_string &&
		    number_read(variable->text.data, variable->format, &variable->number, err) < 0)
			return -1;
		variable_mark_set(variables, variable);
	}
	return 0;
}

static int predefine_number(struct variables *variables, const char *definition, struct error *err)
{
	char *block = xstrdup(definition);
	struct expression expression;
	wide_int value;

	block[strcspn(block, "=")] = ':';

	int rc = expression_parse(&expression, block, 0, variables, err);

	if (rc == 0 && !expression.term_count)
		rc = error_set(err, "the value is missing");
	if (rc == 0)
		rc = expression_evaluate(&expression, variables, &value, err);
	if (rc == 0) {
		expression.defines->number = value;
		variable_mark_set(variables, expression.defines);
	}
	expression_clear(&expression);
	free(block);
	return rc;
}

int pattern_predefine(struct variables *variables, const char *definition, struct error *err)
{
	size_t length = variable_name_length(definition);

	if (*definition == '#' && strchr(definition, '='))
		return predefine_number(variables, definition + 1, err);
	if (!length || *definition == '@' || definition[length] != '=')
		return error_set(err, "expected -DNAME=TEXT or -D#NAME=EXPRESSION");

	struct variable *variable = variables_get(variables, definition, length);

	/* Of two definitions of a string, the first wins. */
	if (!variable->scope)
		buf_add_text(&variable->text, definition + length + 1);
	variable_mark_set(variables, variable);
	return declare_string(variable, err);
}
