/* The log of a test's commands, in lit's form. A NULL log takes nothing. */
#ifndef EXEC_TRACE_H
#define EXEC_TRACE_H

#include "exec/job.h"

void trace_line(struct buf *log, const struct shell_line *line);

/* "# KIND: TEXT" */
void trace_remark(struct buf *log, const char *kind, const char *text);

/* A box with every line behind "# | ", so that none passes for one of lull's or for a command to
 * a CI service. Blank output gets none. */
void trace_output(struct buf *log, const char *title, const struct capture *capture);

/* The command and what it printed; after a failure also the start of the files that it wrote. */
void trace_stage(const struct shell *shell, const struct stage *stage, int status);

/* Cuts out the middle of the log, once it has grown large. */
void trace_shorten(struct buf *log);

#endif
