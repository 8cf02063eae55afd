/* lit's console lines, progress bar and summary. They are appended to a buffer: whoever writes it
 * out decides what to do about a closed or blocked stdout. */
#ifndef CONSOLE_CONSOLE_H
#define CONSOLE_CONSOLE_H

#include "console/options.h"

struct console;

/* Looks at stdout and the environment to choose colour and the progress bar. */
struct console *console_new(const struct console_options *options);
void console_begin(struct console *console, struct buf *out, size_t selected, size_t discovered,
		   unsigned jobs);
void console_result(struct console *console, struct buf *out, const struct result *result);
/* Whether it draws progress on a terminal, and so wants console_activity a few times a second. */
bool console_is_live(const struct console *console);
/* Shows beside the progress what a test that takes long is doing. A NULL name means none does. */
void console_activity(struct console *console, struct buf *out, const char *name,
		      const char *state);
/* A line of its own, clear of the progress. */
void console_remark(struct console *console, struct buf *out, const char *text);
void console_summary(struct console *console, struct buf *out, const struct run_record *run);
void console_free(struct console *console);

#endif
