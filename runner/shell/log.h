/* The log of a test's commands, in lit's form. A NULL log takes nothing. */
#ifndef SHELL_LOG_H
#define SHELL_LOG_H

#include "shell/shell.h"

void log_line(struct buf *log, const struct shell_line *line);

/* "# KIND: TEXT" */
void log_remark(struct buf *log, const char *kind, const char *text);

/* A box with every line behind "# | ", so that none passes for one of lull's or for a command to
 * a CI service. Blank output gets none. Returns whether it added a box. */
bool log_box(struct buf *log, const char *title, const struct capture *capture, const char *footer);

/* Cuts out the middle of the log, once it has grown large. */
void log_shorten(struct buf *log);

#endif
