#include "format/cmake_regex.h"

#include <stdbool.h>
#include <string.h>

struct parser {
	const char *at;
	struct buf *out;
	unsigned groups_left;
	const char *problem;
};

static bool refuse(struct parser *parser, const char *problem)
{
	parser->problem = parser->problem ? parser->problem : problem;
	parser->at = "";
	return false;
}

static bool is_repeat(char c)
{
	return c && strchr("*+?", c);
}

static void add_byte(struct parser *parser, char byte)
{
	buf_printf(parser->out, "\\x%02x", (unsigned char)byte);
}

/* In brackets a backslash is itself, there are no named classes, and a range starts at whatever
 * stands before its dash. */
static void read_brackets(struct parser *parser)
{
	const char *at = parser->at;

	buf_add_text(parser->out, *at == '^' ? "[^" : "[");
	at += *at == '^';
	for (const char *first = at; *at && (*at != ']' || at == first); at++) {
		bool is_range = *at == '-' && at != first && at[1] && at[1] != ']';

		if (is_range && (unsigned char)at[-1] > (unsigned char)at[1]) {
			refuse(parser, "a range runs backwards");
			return;
		}
		if (is_range) {
			add_byte(parser, at[-1]);
			buf_add_char(parser->out, *at++);
		}
		add_byte(parser, *at);
	}
	buf_add_char(parser->out, ']');
	if (*at)
		parser->at = at + 1;
	else
		refuse(parser, "a [ is not closed");
}

static bool read_alternatives(struct parser *parser);

/* This and the next two return whether every match of what they read takes a character. */
static bool read_group(struct parser *parser)
{
	if (!parser->groups_left--)
		return refuse(parser, "it has too many parentheses");
	buf_add_text(parser->out, "(?:");
	bool has_width = read_alternatives(parser);

	if (*parser->at != ')')
		return refuse(parser, "a ( is not closed");
	buf_add_char(parser->out, *parser->at++);
	return has_width;
}

static bool read_atom(struct parser *parser)
{
	char c = *parser->at++;

	if (c == '(')
		return read_group(parser);
	if (is_repeat(c))
		return refuse(parser, "a *, + or ? follows nothing that it could repeat");
	if (c == '\\' && !*parser->at)
		return refuse(parser, "it ends in a backslash");
	if (c == '^' || c == '$') {
		buf_add_text(parser->out, c == '^' ? "(?:\\A)" : "(?:\\z)");
		return false;
	}
	if (c == '[')
		read_brackets(parser);
	else if (c == '.')
		buf_add_char(parser->out, c);
	else
		add_byte(parser, (char)(c == '\\' ? *parser->at++ : c));
	return true;
}

static bool read_piece(struct parser *parser)
{
	bool has_width = read_atom(parser);
	char repeat = *parser->at;

	if (!is_repeat(repeat))
		return has_width;
	if (!has_width && repeat != '?')
		return refuse(parser, "a * or + repeats what may be empty");
	buf_add_char(parser->out, *parser->at++);
	return repeat == '+';
}

static bool read_alternatives(struct parser *parser)
{
	for (bool all_have_width = true;; buf_add_char(parser->out, *parser->at++)) {
		bool has_width = false;

		while (*parser->at && !strchr("|)", *parser->at))
			has_width |= read_piece(parser);
		all_have_width &= has_width;
		if (*parser->at != '|')
			return all_have_width;
	}
}

const char *cmake_regex_translate(struct buf *out, const char *text, unsigned group_limit)
{
	struct parser parser = {.at = text, .out = out, .groups_left = group_limit};

	read_alternatives(&parser);
	return *parser.at ? "a ) closes nothing" : parser.problem;
}
