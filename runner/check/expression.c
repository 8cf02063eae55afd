#include "check/expression.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	NESTING_LIMIT = 100
};

enum term_kind {
	TERM_ADD,
	TERM_SUB,
	TERM_MUL,
	TERM_DIV,
	TERM_MIN,
	TERM_MAX,
	TERM_LITERAL,
	TERM_VARIABLE,
};

static const char *const function_names[] = {"add", "sub", "mul", "div", "min", "max"};

struct term {
	enum term_kind kind;
	const struct variable *variable;
	wide_int literal;
};

struct parser {
	const char *at;
	size_t line;
	int depth;
	struct variables *variables;
	struct expression *out;
	struct number_format implied; /* by the variables so far */
	bool formats_differ;
	struct error *err;
};

static int emit(struct parser *p, struct term term)
{
	*APPEND(p->out->terms, p->out->term_count) = term;
	return 0;
}

static int expect(struct parser *p, const char *token)
{
	if (text_take_token(&p->at, token))
		return 0;
	return error_set(p->err, "expected '%s' at '%.40s'", token, p->at);
}

static void imply_format(struct parser *p, struct number_format format)
{
	p->formats_differ |= p->implied.conversion && !number_format_equal(p->implied, format);
	p->implied = format;
}

static int parse_sum(struct parser *p);

static int parse_call(struct parser *p, const char *name, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(function_names); i++) {
		if (text_after(name, function_names[i]) != name + length)
			continue;
		if (parse_sum(p) < 0 || expect(p, ",") < 0 || parse_sum(p) < 0 ||
		    expect(p, ")") < 0)
			return -1;
		return emit(p, (struct term){.kind = i});
	}
	return error_set(p->err, "no function '%.*s'; there are add, sub, mul, div, min and max",
			 (int)length, name);
}

static int parse_variable(struct parser *p, const char *name, size_t length)
{
	static const struct number_format decimal = {.conversion = 'u'};

	if (*name == '@') {
		if (text_after(name, "@LINE") != name + length || !p->line)
			return error_set(p->err, "the only @ name is @LINE, in a check file");
		imply_format(p, decimal);
		return emit(p, (struct term){.kind = TERM_LITERAL, .literal = p->line});
	}
	struct variable *variable = variables_get(p->variables, name, length);

	if (!variable->is_number) {
		variable->is_number = true;
		variable->format = decimal;
	}
	if (p->line && variable->first_line == p->line)
		return error_set(p->err, "the number %s cannot be used where it is defined",
				 variable->name);
	imply_format(p, variable->format);
	return emit(p, (struct term){.kind = TERM_VARIABLE, .variable = variable});
}

static int parse_operand(struct parser *p)
{
	if (text_take_token(&p->at, "("))
		return parse_sum(p) < 0 ? -1 : expect(p, ")");

	const char *name = p->at;
	size_t length = variable_name_length(name);
	struct term term = {.kind = TERM_LITERAL};

	if (!length)
		return number_parse(&p->at, 0, &term.literal, p->err) < 0 ? -1 : emit(p, term);
	p->at += length;
	return text_take_token(&p->at, "(") ? parse_call(p, name, length)
					    : parse_variable(p, name, length);
}

static int parse_sum(struct parser *p)
{
	if (p->depth++ > NESTING_LIMIT)
		return error_set(p->err, "it nests deeper than the limit of %d", NESTING_LIMIT);
	if (parse_operand(p) < 0)
		return -1;
	for (bool plus; (plus = text_take_token(&p->at, "+")) || text_take_token(&p->at, "-");) {
		if (parse_operand(p) < 0)
			return -1;
		emit(p, (struct term){.kind = plus ? TERM_ADD : TERM_SUB});
	}
	p->depth--;
	return 0;
}

static int settle_format(struct parser *p)
{
	struct number_format *format = &p->out->format;

	if (format->conversion)
		return 0;
	if (p->formats_differ)
		return error_set(p->err, "its variables differ in format; name one, as in #%%x,");
	if (p->implied.conversion)
		*format = p->implied;
	else
		format->conversion = 'u';
	return 0;
}

static int define(struct parser *p, const char *name, size_t length)
{
	struct variable *variable = variables_get(p->variables, name, length);

	if (variable->is_string)
		return error_set(p->err, "%s is already a string variable", variable->name);
	if (!variable->is_number) {
		variable->is_number = true;
		variable->format = p->out->format;
		variable->first_line = p->line;
	}
	if (!number_format_equal(variable->format, p->out->format))
		return error_set(p->err, "%s had another format before", variable->name);
	p->out->defines = variable;
	return 0;
}

int expression_parse(struct expression *out, const char *text, size_t line,
		     struct variables *variables, struct error *err)
{
	struct parser p = {
		.at = text, .line = line, .variables = variables, .out = out, .err = err};

	*out = (struct expression){0};
	if (text[strcspn(text, ",(")] == ',' &&
	    (number_format_parse(&p.at, &out->format, err) < 0 || expect(&p, ",") < 0))
		return -1;
	p.at += strspn(p.at, " \t");

	const char *name = strchr(p.at, ':') ? p.at : NULL;
	size_t length = name ? variable_name_length(name) : 0;

	p.at += length;
	if (name && (!length || *name == '@' || !text_take_token(&p.at, ":")))
		return error_set(err, "a variable's name must come before the colon");
	if ((text_take_token(&p.at, "==") || *p.at) && parse_sum(&p) < 0)
		return -1;
	if (*p.at)
		return error_set(err, "expected + or - at '%.40s'", p.at);
	if (settle_format(&p) < 0)
		return -1;
	return name ? define(&p, name, length) : 0;
}

/* Leaves the result in *left. */
static int apply(enum term_kind kind, wide_int *left, wide_int right, struct error *err)
{
	bool overflow = false;

	if (kind == TERM_DIV && !right)
		return error_set(err, "division by zero");
	if (kind == TERM_ADD)
		overflow = __builtin_add_overflow(*left, right, left);
	else if (kind == TERM_SUB)
		overflow = __builtin_sub_overflow(*left, right, left);
	else if (kind == TERM_MUL || (kind == TERM_DIV && right == -1))
		overflow = __builtin_mul_overflow(*left, right, left);
	else if (kind == TERM_DIV)
		*left /= right;
	else
		*left = kind == TERM_MIN ? MIN(*left, right) : MAX(*left, right);
	return overflow ? error_set(err, "the value is past the limit of 128 bits") : 0;
}

int expression_evaluate(const struct expression *expression, const struct variables *variables,
			wide_int *value, struct error *err)
{
	wide_int *stack = xcalloc(expression->term_count, sizeof(*stack));
	size_t height = 0;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < expression->term_count; i++) {
		const struct term *term = &expression->terms[i];

		if (term->kind == TERM_LITERAL) {
			stack[height++] = term->literal;
		} else if (term->kind == TERM_VARIABLE) {
			rc = variable_require(variables, term->variable, false, err);
			stack[height++] = term->variable->number;
		} else {
			height--;
			rc = apply(term->kind, &stack[height - 1], stack[height], err);
		}
	}
	*value = stack[0];
	free(stack);
	return rc;
}

void expression_clear(struct expression *expression)
{
	free(expression->terms);
	*expression = (struct expression){0};
}
