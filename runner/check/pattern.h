/* The text after a directive's colon, as a list of pieces that match one after another. */
#ifndef CHECK_PATTERN_H
#define CHECK_PATTERN_H

#include "check/expression.h"
#include "check/options.h"
#include "check/source.h"

enum piece_kind {
	PIECE_TEXT,
	PIECE_REGEX,
	PIECE_STRING,        /* a string variable from an earlier match */
	PIECE_NUMBER,        /* an expression's value */
	PIECE_BACKREFERENCE, /* what an earlier piece of this pattern matched */
};

struct piece {
	enum piece_kind kind;
	/* PCRE2 syntax for a regex, else the bytes to match. pattern_substitute fills in values. */
	struct buf text;
	struct extent written; /* where a [[block]] stands in the pattern's text */
	struct variable *uses, *defines;
	struct expression expression;
	size_t refers_to; /* the index of that earlier piece */
	bool is_referenced;
};

/* A zeroed struct is empty. It owns everything but the variables. */
struct pattern {
	char *text;
	struct piece *pieces;
	size_t piece_count;
	bool ignore_case;
	bool spans_lines; /* a regex in it can match a newline */
};

struct pattern_rules {
	const struct check_options *options;
	struct variables *variables;
	size_t line; /* for @LINE; 0 on the command line */
	bool literal, full_lines;
};

/* Clear `out` even after a failure. */
int pattern_parse(struct pattern *out, const char *text, size_t length,
		  const struct pattern_rules *rules, struct error *err);
void pattern_clear(struct pattern *pattern);

/* Gives the pieces the present values of their variables. */
int pattern_substitute(struct pattern *pattern, const struct variables *variables,
		       struct error *err);
/* Sets the variables that the pattern defines, given where each piece matched in `input`. */
int pattern_capture(const struct pattern *pattern, const char *input, const struct extent *spans,
		    const struct variables *variables, struct error *err);

/* Carries out a -D option: NAME=TEXT or #FORMAT,NAME=EXPRESSION. */
int pattern_predefine(struct variables *variables, const char *definition, struct error *err);

#endif
