/* The words that a test hands to FileCheck as prefixes. They are FileCheck's, not lull's. */
#ifndef SCRIPT_CHECK_PREFIX_H
#define SCRIPT_CHECK_PREFIX_H

#include "script/directive.h"
#include "script/plan.h"

/* Lists the prefixes in the RUN lines, both as written and as substituted, sorted. It ignores
 * errors in substitution, which plan_parse reports later. */
void check_prefixes_find(const struct script *script, const struct plan_context *context,
			 struct strlist *prefixes);

bool check_prefixes_have(const struct strlist *prefixes, const char *word);

#endif
