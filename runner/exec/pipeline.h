/* Runs one pipeline, logs it and decides how it ended. */
#ifndef EXEC_PIPELINE_H
#define EXEC_PIPELINE_H

#include "exec/shell.h"
#include "script/shell_syntax.h"

/* Sets all of *out but its line. Returns false when nothing more may run, whatever operator
 * follows: after a missing command or a timeout, for example. SIGCHLD must be blocked. */
bool pipeline_run(struct shell *shell, const struct shell_pipeline *pipeline, struct outcome *out);

#endif
