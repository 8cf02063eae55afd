#include "check/ere.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	REPEAT_LIMIT = 255,
	NESTING_LIMIT = 100,
	UNBOUNDED = -1,
};

struct translator {
	const char *at;
	struct buf *out;
	bool spans_lines;
	int depth;
	struct error *err;
};

static const struct {
	const char *name;
	bool has_newline;
} classes[] = {
	{"[:alnum:]", false}, {"[:alpha:]", false}, {"[:blank:]", false}, {"[:cntrl:]", true},
	{"[:digit:]", false}, {"[:graph:]", false}, {"[:lower:]", false}, {"[:print:]", false},
	{"[:punct:]", false}, {"[:space:]", true},  {"[:upper:]", false}, {"[:xdigit:]", false},
};

void ere_add_literal(struct buf *out, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (ispunct((unsigned char)bytes[i]))
			buf_add_char(out, '\\');
		buf_add_char(out, bytes[i]);
	}
}

static int translate_class(struct translator *t, bool *has_newline)
{
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		if (text_take(&t->at, classes[i].name)) {
			buf_add_text(t->out, classes[i].name);
			*has_newline |= classes[i].has_newline;
			return 0;
		}
	}
	return error_set(t->err, "unknown character class at '%.12s'", t->at);
}

static int translate_member(struct translator *t, unsigned char *member)
{
	if (!*t->at)
		return error_set(t->err, "a [ is not closed");
	if (text_after(t->at, "[.") || text_after(t->at, "[="))
		return error_set(t->err, "[.x.] and [=x=] are not supported; write the character");
	*member = *t->at;
	ere_add_literal(t->out, t->at++, 1);
	return 0;
}

static int translate_range(struct translator *t, bool *has_newline)
{
	unsigned char low, high;

	if (*t->at == '-')
		return error_set(t->err, "a - inside [ ] must come first, last or in a range");
	if (translate_member(t, &low) < 0)
		return -1;
	high = low;
	if (t->at[0] == '-' && t->at[1] != ']') {
		buf_add_char(t->out, *t->at++);
		if (translate_member(t, &high) < 0)
			return -1;
	}
	if (low > high)
		return error_set(t->err, "the range %c-%c is backwards", low, high);
	*has_newline |= low <= '\n' && '\n' <= high;
	return 0;
}

/* After the opening bracket. */
static int translate_set(struct translator *t)
{
	bool negated = text_take(&t->at, "^"), has_newline = false;

	buf_add_text(t->out, negated ? "[^\\n" : "[");
	if (*t->at == ']' || *t->at == '-')
		ere_add_literal(t->out, t->at++, 1);
	while (!text_take(&t->at, "]")) {
		if (text_after(t->at, "-]"))
			ere_add_literal(t->out, t->at++, 1);
		else if ((text_after(t->at, "[:") ? translate_class(t, &has_newline)
						  : translate_range(t, &has_newline)) < 0)
			return -1;
	}
	buf_add_char(t->out, ']');
	t->spans_lines |= has_newline && !negated;
	return 0;
}

static bool at_repetition(const char *at)
{
	return *at == '*' || *at == '+' || *at == '?' ||
	       (*at == '{' && isdigit((unsigned char)at[1]));
}

static int translate_alternatives(struct translator *t);

/* After the opening parenthesis. */
static int translate_group(struct translator *t)
{
	if (*t->at == ')')
		buf_add_text(t->out, "(?:)");
	else if (translate_alternatives(t) < 0)
		return -1;
	return text_take(&t->at, ")") ? 0 : error_set(t->err, "a ( is not closed");
}

static int translate_atom(struct translator *t)
{
	static const char *const fixed[][2] = {
		{"[[:<:]]", "(?:\\b(?=\\w))"},
		{"[[:>:]]", "(?:\\b(?<=\\w))"},
		{".", "."},
		{"^", "^"},
		{"$", "(?:$)"},
	};

	if (at_repetition(t->at) || (*t->at == '^' && at_repetition(t->at + 1)))
		return error_set(t->err, "nothing to repeat at '%.12s'", t->at);
	for (size_t i = 0; i < COUNT_OF(fixed); i++) {
		if (text_take(&t->at, fixed[i][0])) {
			buf_add_text(t->out, fixed[i][1]);
			return 0;
		}
	}
	if (text_take(&t->at, "("))
		return translate_group(t);
	if (text_take(&t->at, "["))
		return translate_set(t);
	if (text_take(&t->at, "\\")) {
		if (!*t->at)
			return error_set(t->err, "it ends in a backslash");
		if (*t->at >= '1' && *t->at <= '9')
			return error_set(t->err, "\\%c is not supported; use a variable", *t->at);
	}
	t->spans_lines |= *t->at == '\n';
	ere_add_literal(t->out, t->at++, 1);
	return 0;
}

static int read_bounds(struct translator *t, long *min, long *max)
{
	char symbol = *t->at++, *end;

	*min = symbol == '+';
	*max = symbol == '?' ? 1 : UNBOUNDED;
	if (symbol != '{')
		return 0;
	*min = *max = strtol(t->at, &end, 10);
	if (*end == ',')
		*max = isdigit((unsigned char)*++end) ? strtol(end, &end, 10) : UNBOUNDED;
	if (*end != '}')
		return error_set(t->err, "a {count} is not closed; before }} write (x{2})");
	if (*min > REPEAT_LIMIT || *max > REPEAT_LIMIT || (*max != UNBOUNDED && *min > *max))
		return error_set(t->err, "a {min,max} must be in order and at most %d",
				 REPEAT_LIMIT);
	t->at = end + 1;
	return 0;
}

/* Repeats the atom that starts at this offset of the output. */
static int translate_repetition(struct translator *t, size_t atom)
{
	long min, max;

	if (read_bounds(t, &min, &max) < 0)
		return -1;
	if (max != UNBOUNDED) {
		buf_printf(t->out, "{%ld,%ld}", min, max);
	} else if (!min || t->out->data[atom] == '(') {
		buf_printf(t->out, "{%ld,}", min);
	} else {
		/* For x+, PCRE2's DFA keeps a state for each count so far; for xx* it keeps one. */
		char *copy = xstrdup(t->out->data + atom);

		buf_printf(t->out, "{%ld}%s*", min, copy);
		free(copy);
	}
	return 0;
}

static int translate_alternatives(struct translator *t)
{
	if (t->depth++ > NESTING_LIMIT)
		return error_set(t->err, "groups nest deeper than the limit of %d", NESTING_LIMIT);
	buf_add_text(t->out, "(?:");
	do {
		if (strchr("|)", *t->at))
			return error_set(t->err, "it, or one of its alternatives, is empty");
		while (!strchr("|)", *t->at)) {
			size_t atom = t->out->length;

			if (translate_atom(t) < 0 ||
			    (at_repetition(t->at) && translate_repetition(t, atom) < 0))
				return -1;
		}
		buf_add_char(t->out, *t->at == '|' ? '|' : ')');
	} while (text_take(&t->at, "|"));
	t->depth--;
	return 0;
}

int ere_translate(const char *ere, struct buf *out, bool *spans_lines, struct error *err)
{
	struct translator t = {.at = ere, .out = out, .err = err};
	int rc = translate_alternatives(&t);

	if (rc == 0 && *t.at)
		rc = error_set(err, "a ) has no (");
	*spans_lines |= t.spans_lines;
	return rc < 0 ? error_wrap(err, "invalid regex '%.200s'", ere) : 0;
}
