#include "shell/stage_log.h"

#include "base/file.h"
#include "base/text.h"
#include "shell/log.h"
#include "shell/redirect.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	FILE_BYTES_SHOWN = 1024,
};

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
		log_box(shell->log, title, &start,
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

void log_stage(const struct shell *shell, const struct stage *stage, int status)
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
	bool has_output = log_box(log, "command stdout", &stage->out, "");

	has_output |= log_box(log, "command stderr", &stage->errors, "");
	if (!status)
		return;
	if (!has_output)
		log_remark(log, "note", "command had no output on stdout or stderr");
	buf_printf(log, "# error: command failed with exit status: %d\n", status);
}
