/* FileCheck's variables. Parsing creates them and matching gives them values. */
#ifndef CHECK_VARIABLES_H
#define CHECK_VARIABLES_H

#include "check/number.h"

/* A name may be used as a string and as a number, but be defined as only one of them. */
struct variable {
	char *name;
	bool is_string, is_number;
	struct number_format format;
	size_t first_line; /* where it was defined as a number, if that was its first mention */

	struct buf text;
	wide_int number;
	size_t scope; /* in which it got its value, plus 1; 0 while it has none */
};

/* A zeroed struct is empty. It owns its variables, whose addresses never change. */
struct variables {
	void *tree;
	size_t scope; /* raising it forgets the values of names without a $ */
};

/* The length of the name that `text` starts with, its $ or @ included; 0 when there is none. */
size_t variable_name_length(const char *text);

/* Creates it if need be. */
NEVER_NULL struct variable *variables_get(struct variables *variables, const char *name,
					  size_t length);
void variables_clear(struct variables *variables);

/* Call after storing its text or number. */
void variable_mark_set(const struct variables *variables, struct variable *variable);
/* Fails unless the variable has a value now, of the wanted type. */
int variable_require(const struct variables *variables, const struct variable *variable,
		     bool as_string, struct error *err);

#endif
