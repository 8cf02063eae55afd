/* The words that a test hands to FileCheck as prefixes. They are FileCheck's, not lull's. */
#ifndef SCRIPT_CHECK_PREFIX_H
#define SCRIPT_CHECK_PREFIX_H

#include "script/directive.h"
#include "script/plan.h"

/* Lists those of the RUN lines, as written and as substituted, in order. Errors are left for the
 * plan. */
void check_prefixes_find(const struct script *script, const struct plan_context *context,
			 struct strlist *prefixes);

bool check_prefixes_have(const struct strlist *prefixes, const char *word);

#endif
