#include "exec/trace.h"

#include "base/file.h"
#include "base/text.h"
#include "exec/redirect.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	RULE_WIDTH = 26,
	FILE_BYTES_SHOWN = 1024,
	LOG_END_BYTES = 256 << 10, /* kept at each end of a log that passes four times this */
};

void trace_line(struct buf *log, const struct shell_line *line)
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

void trace_remark(struct buf *log, const char *kind, const char *text)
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

/* Returns false, and adds nothing, for blank output. */
static bool add_box(struct buf *log, const char *title, const struct capture *capture,
		    const char *footer)
{
	struct buf text = {0};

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

void trace_output(struct buf *log, const char *title, const struct capture *capture)
{
	if (log)
		add_box(log, title, capture, "");
}

static void add_written_file(const struct shell *shell, const struct shell_redirection *redirection)
{
	char *path = redirect_path(redirection, shell->cwd);
	char bytes[FILE_BYTES_SHOWN];
	struct stat status;
	bool is_regular = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
	int fd = is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t got = fd < 0 ? 0 : read(fd, bytes, sizeof(bytes));

	if (got > 0) {
		char *title = xasprintf("redirected output from '%s'", redirection->target.text);
		struct capture start = {0};

		capture_add(&start, bytes, (size_t)got);
		add_box(shell->log, title, &start,
			status.st_size > got ? "data was truncated" : "");
		capture_clear(&start);
		free(title);
	}
	fd_close(&fd);
	free(path);
}

static void add_command(struct buf *log, const struct shell_command *syntax)
{
	buf_add_text(log, "# executed command:");
	for (size_t i = 0; i < syntax->word_count; i++) {
		buf_add_char(log, ' ');
		if (strcmp(syntax->words[i].text, "!") == 0)
			buf_add_char(log, '!');
		else
			text_add_quoted(log, syntax->words[i].text);
	}
	buf_add_char(log, '\n');
}

void trace_stage(const struct shell *shell, const struct stage *stage, int status)
{
	const struct shell_command *syntax = stage->command.syntax;
	struct buf *log = shell->log;

	if (!log)
		return;
	add_command(log, syntax);
	for (size_t i = 0; status && i < syntax->redirection_count; i++) {
		enum redirection_kind kind = syntax->redirections[i].kind;

		if (kind == REDIRECT_WRITE || kind == REDIRECT_APPEND || kind == REDIRECT_BOTH)
			add_written_file(shell, &syntax->redirections[i]);
	}
	bool has_output = add_box(log, "command stdout", &stage->out, "");

	has_output |= add_box(log, "command stderr", &stage->errors, "");
	if (!status)
		return;
	if (!has_output)
		trace_remark(log, "note", "command had no output on stdout or stderr");
	buf_printf(log, "# error: command failed with exit status: %d\n", status);
}

void trace_shorten(struct buf *log)
{
	if (!log || log->length <= (size_t)4 * LOG_END_BYTES)
		return;
	char *tail = xstrdup(log->data + log->length - LOG_END_BYTES);

	buf_truncate(log, LOG_END_BYTES);
	buf_printf(log, "\n[... part of the log left out ...]\n%s", tail);
	free(tail);
}
