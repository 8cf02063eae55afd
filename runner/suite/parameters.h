/* %{NAME} in the values of lull.ini: parameters, %{env:NAME} and %{config-dir}. */
#ifndef SUITE_PARAMETERS_H
#define SUITE_PARAMETERS_H

#include "base/strlist.h"
#include "suite/ini.h"

/* Sets NAME=VALUE for the [parameters] of each file in turn, and then for each of `given`. */
int parameters_gather(struct strlist *parameters, const struct ini *const *inis, size_t count,
		      const struct strlist *given, struct error *err);

/* The entry's value, which the caller frees, or NULL with an error that has the file and line.
 * %{env:NAME} looks in `env` before lull's own environment. A command keeps the names that are
 * not known here, as they may be substitutions. */
char *parameters_expand(const struct strlist *parameters, const struct strlist *env,
			const struct ini *ini, const struct ini_entry *entry, struct error *err);

#endif
