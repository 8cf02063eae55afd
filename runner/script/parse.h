/* A test file's text, turned into what to run. No I/O, but %{s:real} resolves links. */
#ifndef SCRIPT_PARSE_H
#define SCRIPT_PARSE_H

#include "script/plan.h"

/* An error starts with "SOURCE:LINE: " and makes the test UNRESOLVED. Clear the plan either way.
 * An unsupported plan has no actions. */
int plan_parse(struct plan *plan, const char *text, size_t length,
	       const struct plan_context *context, struct error *err);

#endif
