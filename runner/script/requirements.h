/* Whether a test runs here, and whether it is expected to fail: REQUIRES, UNSUPPORTED and XFAIL. */
#ifndef SCRIPT_REQUIREMENTS_H
#define SCRIPT_REQUIREMENTS_H

#include "script/directive.h"
#include "script/plan.h"

/* Sets the plan's `unsupported` and `expects_failure`, and *line to the place of an error. */
int requirements_apply(struct plan *plan, const struct script *script,
		       const struct plan_context *context, unsigned *line, struct error *err);

/* Adds each feature that REQUIRES, UNSUPPORTED and XFAIL name, once, a {{regex}} as it is
 * written. What is malformed is passed over. */
void plan_used_features(const char *text, size_t length, struct strlist *out);

#endif
