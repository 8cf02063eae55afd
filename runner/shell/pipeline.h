/* Runs one pipeline, logs it and decides how it ended. */
#ifndef SHELL_PIPELINE_H
#define SHELL_PIPELINE_H

#include "script/shell_syntax.h"
#include "shell/shell.h"

/* Sets all of *out but its line. Returns false when nothing more may run, whatever operator
 * follows: after a missing command or a timeout, for example. SIGCHLD must be blocked. */
bool pipeline_run(struct shell *shell, const struct shell_pipeline *pipeline, struct outcome *out);

#endif
