/* Substitution in commands, in lit's order: %%, %if, DEFINEs from the newest, the suite's
 * substitutions, a scan's variable, the standard ones. */
#ifndef SCRIPT_EXPAND_H
#define SCRIPT_EXPAND_H

#include "script/plan.h"
#include "script/scan.h"

enum {
	COMMAND_LIMIT = 256 << 10, /* bytes in a directive, before and after substitution */
	EXPANSION_LIMIT = 8 << 20, /* bytes in all the commands of a test */
	DEFINITION_LIMIT = 2000,
};

/* The substitutions in force at one place in a test. Starts zeroed but for the context. */
struct expander {
	const struct plan_context *context;
	struct rule *rules; /* in reverse order of use; filled when first needed */
	size_t rule_count;
	size_t produced;         /* bytes */
	const struct scan *scan; /* whose variable stands for the point below; or NULL */
	size_t point;
};

/* Takes the `%{name} = value` of a DEFINE or a REDEFINE. */
int expander_define(struct expander *expander, const char *definition, bool redefine,
		    struct error *err);

/* Refuses a scan's variable that is a substitution already. */
int expander_check_variable(struct expander *expander, const char *variable, struct error *err);

/* Checks only the form of `%{name} = value`. */
int definition_check(const char *definition, struct error *err);

/* The caller frees *out, which is NULL after an error. */
int expander_apply(struct expander *expander, const char *text, char **out, struct error *err);

void expander_clear(struct expander *expander);

#endif
