/* The conditions of REQUIRES, UNSUPPORTED, XFAIL and %if: features joined by !, && and ||. */
#ifndef SCRIPT_CONDITION_H
#define SCRIPT_CONDITION_H

#include "base/error.h"
#include "base/strlist.h"

enum {
	NESTING_LIMIT = 200 /* of parentheses, and of %if */
};

/* Returns 1 when the condition holds, 0 when it does not, and -1 when it is malformed.
 * `features` may be NULL. */
int condition_evaluate(const char *text, const struct strlist *features, struct error *err);

/* Adds the features that the text names, each time it does. It need not be well formed. */
void condition_list_features(const char *text, struct strlist *names);

#endif
