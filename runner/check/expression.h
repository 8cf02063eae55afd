/* What stands in a numeric block: [[#%FORMAT, NAME: == EXPRESSION]], every part optional. */
#ifndef CHECK_EXPRESSION_H
#define CHECK_EXPRESSION_H

#include "check/variables.h"

struct term;

struct expression {
	struct term *terms; /* owned, in postfix order; none means any number */
	size_t term_count;
	struct number_format format;
	struct variable *defines; /* or NULL */
};

/* `line` is the value of @LINE, and 0 on the command line. Clear `out` even after a failure. */
int expression_parse(struct expression *out, const char *text, size_t line,
		     struct variables *variables, struct error *err);
int expression_evaluate(const struct expression *expression, const struct variables *variables,
			wide_int *value, struct error *err);
void expression_clear(struct expression *expression);

#endif
