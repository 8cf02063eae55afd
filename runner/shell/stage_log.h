/* One of a pipeline's commands in the log. */
#ifndef SHELL_STAGE_LOG_H
#define SHELL_STAGE_LOG_H

#include "shell/job.h"

/* The command and what it printed; after a failure also the start of the files that it wrote. */
void log_stage(const struct shell *shell, const struct stage *stage, int status);

#endif
