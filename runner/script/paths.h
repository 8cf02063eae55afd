/* The standard substitutions, which name a test's files: %s, %t, %{S:real} and the like. */
#ifndef SCRIPT_PATHS_H
#define SCRIPT_PATHS_H

#include "base/buf.h"
#include "script/plan.h"

/* The length of the standard name at the start of text, or 0. */
size_t path_name_length(const char *text);

/* The value of the standard name at the start of text. The caller frees it. */
char *path_value(const char *text, const struct plan_context *context);

/* Follows the shell's quotes along a command as it is built. Zeroed at the start. */
struct quoting {
	size_t seen; /* bytes of the command */
	char open;   /* the quote that is open, or 0 */
};

/* Appends a path so that the shell reads it literally, whether or not it lands inside quotes. */
void path_add_to_command(struct buf *command, struct quoting *quoting, const char *path);

#endif
