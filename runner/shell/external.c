#include "shell/external.h"

#include "base/draft.h"
#include "base/file.h"
#include "base/text.h"
#include "shell/command.h"
#include "shell/pipeline.h"

#include <paths.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Begins a command that does nothing but appear in bash's trace. */
#define LINE_MARK ": 'RUN: at line "

char *external_shell_path(const struct shell *shell)
{
	char *path = command_find("bash", getenv("PATH"), shell->cwd);

	if (!path)
		path = command_find("bash", NULL, shell->cwd);
	return path ? path : xstrdup(_PATH_BSHELL);
}

/* A substitution such as %t has already put quotes round a path that needs them. */
static void add_path(struct buf *script, const char *path)
{
	if (strchr(path, '\''))
		buf_add_text(script, path);
	else
		text_add_quoted(script, path);
}

void external_add_command(struct buf *script, const char *command)
{
	struct buf checks = {0};

	for (char *path; (path = shell_next_readfile(&command, script)); free(path)) {
		buf_add_text(script, "$(cat ");
		add_path(script, path);
		buf_add_char(script, ')');
		buf_add_text(&checks, " && test -e ");
		add_path(&checks, path);
	}
	buf_add_text(script, buf_text(&checks));
	buf_clear(&checks);
}

/* PATH cannot hold a colon, so such a folder is opened, and named by its descriptor. */
static void add_to_path(struct buf *script, const char *folder)
{
	bool has_colon = strchr(folder, ':');

	buf_add_text(script, has_colon ? "exec {lull_bin}<" : "export PATH=\"$PATH\":");
	text_add_quoted(script, folder);
	buf_add_text(script, has_colon ? "\nexport PATH=\"$PATH:/proc/$$/fd/$lull_bin\"\n" : "\n");
}

/* Where PATH has no FileCheck, adds a folder in which lull goes by that name. */
static int provide_filecheck(const struct shell *shell, struct buf *script, struct error *err)
{
	char *found = command_find("FileCheck", env_get(&shell->env, "PATH"), shell->cwd);

	if (found) {
		free(found);
		return 0;
	}
	char *folder = xasprintf("%s.bin", shell->tmp_base);
	char *link = path_join(folder, "FileCheck");
	char *self = realpath("/proc/self/exe", NULL);
	int rc = folder_create(folder, err);

	unlink(link);
	if (rc == 0 && (!self || symlink(self, link) < 0))
		rc = error_errno(err, "cannot create %s", link);
	add_to_path(script, folder);
	free(self);
	free(link);
	free(folder);
	return rc;
}

static int write_script(const struct shell *shell, const struct shell_line *lines, size_t count,
			const char *path, struct error *err)
{
	struct buf script = {0};
	bool uses_filecheck = false;

	for (size_t i = 0; i < count; i++)
		uses_filecheck |= strstr(lines[i].command, "FileCheck") != NULL;
	int rc = uses_filecheck ? provide_filecheck(shell, &script, err) : 0;

	buf_add_text(&script, shell->pipefail ? "set -o pipefail -x\n" : "set -x\n");
	for (size_t i = 0; i < count; i++) {
		buf_printf(&script, "{ " LINE_MARK "%u'\n", lines[i].line);
		external_add_command(&script, lines[i].command);
		buf_add_text(&script, i + 1 < count ? "\n} &&\n" : "\n}\n");
	}
	if (rc == 0)
		rc = draft_replace(path, script.data, script.length, err);
	buf_clear(&script);
	return rc;
}

static void find_last_line(const char *trace, unsigned *line)
{
	while ((trace = strstr(trace, LINE_MARK))) {
		trace += strlen(LINE_MARK);
		*line = (unsigned)strtoul(trace, NULL, 10);
	}
}

/* bash reports a command's death by a signal as 128 and the signal's number. */
static void recognise_crash(struct outcome *out)
{
	int number = out->status - 128;

	if (out->ending != ENDING_EXIT || number < 1 || number > SIGSYS)
		return;
	error_format(&out->note,
		     "the script exited with status %d, which stands for signal %d (%s)",
		     out->status, number, strsignal(number));
	out->ending = ENDING_SIGNAL;
	out->status = number;
}

void external_run(struct shell *shell, const struct shell_line *lines, size_t count,
		  struct outcome *out)
{
	struct shell_word words[] = {{.text = external_shell_path(shell)},
				     {.text = xasprintf("%s.script", shell->tmp_base)}};
	struct shell_command command = {.words = words, .word_count = COUNT_OF(words)};
	size_t log_start = shell->log ? shell->log->length : 0;

	out->line = lines[0].line;
	if (write_script(shell, lines, count, words[1].text, &out->note) < 0) {
		out->ending = ENDING_ERROR;
	} else {
		pipeline_run(shell,
			     &(struct shell_pipeline){.commands = &command, .command_count = 1},
			     out);
		recognise_crash(out);
		if (shell->log)
			find_last_line(buf_text(shell->log) + log_start, &out->line);
	}
	free(words[0].text);
	free(words[1].text);
}
