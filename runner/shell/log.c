#include "shell/log.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
	RULE_WIDTH = 26,
	LOG_END_BYTES = 256 << 10, /* kept at each end of a log that passes four times this */
};

void log_line(struct buf *log, const struct shell_line *line)
{
	const char *command = text_skip_space(line->command);

	if (!log)
		return;
	if (line->line)
		buf_printf(log, "# RUN: at line %u", line->line);
	else
		buf_add_text(log, "# preamble command line");
	buf_printf(log, "%s%s\n", *command ? "\n" : " has no command after substitutions", command);
}

void log_remark(struct buf *log, const char *kind, const char *text)
{
	if (log)
		buf_printf(log, "# %s: %s\n", kind, text);
}

static void add_rule(struct buf *log, char corner, const char *title)
{
	buf_printf(log, "# %c---%s", corner, title);
	for (size_t width = strlen(title); width < RULE_WIDTH; width++)
		buf_add_char(log, '-');
	buf_add_char(log, '\n');
}

bool log_box(struct buf *log, const char *title, const struct capture *capture, const char *footer)
{
	struct buf text = {0};

	if (!log)
		return false;
	capture_show(capture, &text);
	const char *line = buf_text(&text);
	bool has_text = *text_skip_space(line);

	if (has_text) {
		add_rule(log, '.', title);
		while (*line) {
			/* A carriage return starts a line too, on a terminal and to CI services. */
			size_t length = strcspn(line, "\r\n");

			buf_printf(log, "# | %.*s\n", (int)length, line);
			line += length;
			line += *line == '\r';
			line += *line == '\n';
		}
		add_rule(log, '`', footer);
	}
	buf_clear(&text);
	return has_text;
}

void log_shorten(struct buf *log)
{
	if (!log || log->length <= (size_t)4 * LOG_END_BYTES)
		return;
	char *tail = xstrdup(log->data + log->length - LOG_END_BYTES);

	buf_truncate(log, LOG_END_BYTES);
	buf_printf(log, "\n[... part of the log left out ...]\n%s", tail);
	free(tail);
}
