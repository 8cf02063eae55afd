/* RUN lines as a bash script, for lit's execute_external. */
#ifndef SHELL_EXTERNAL_H
#define SHELL_EXTERNAL_H

#include "shell/shell.h"

/* shell_run for an external shell. SIGCHLD must be blocked. */
void external_run(struct shell *shell, const struct shell_line *lines, size_t count,
		  struct outcome *out);

/* Appends bash's text for one command, which fails when a %{readfile} in it does. */
void external_add_command(struct buf *script, const char *command);

/* The path of bash, or of sh where there is none. */
char *external_shell_path(const struct shell *shell);

#endif
