/* Whether a test runs here, and whether it is expected to fail: REQUIRES, UNSUPPORTED and XFAIL. */
#ifndef SCRIPT_REQUIREMENTS_H
#define SCRIPT_REQUIREMENTS_H

#include "script/directive.h"
#include "script/plan.h"

/* Sets the plan's `unsupported` and `expects_failure`, and *line to the place of an error. */
int requirements_apply(struct plan *plan, const struct script *script,
		       const struct plan_context *context, unsigned *line, struct error *err);

#endif
