/* Runs a test's RUN lines, as lit's internal shell does or through bash.
 *
 * Every command's tree ends with the test: see exec/tree.h. */
#ifndef SHELL_INTERPRET_H
#define SHELL_INTERPRET_H

#include "shell/shell.h"

/* Runs the lines in order and stops at the first that fails. Any child of this process that ends
 * meanwhile is reaped; a timeout or an interrupt kills them all. */
void shell_run(struct shell *shell, const struct shell_line *lines, size_t count,
	       struct outcome *out);

#endif
