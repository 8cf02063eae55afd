#include "measure/untimed.h"

#include "base/text.h"
#include "shell/external.h"
#include "shell/interpret.h"

#include <stdlib.h>

/* A wrapper goes before the programs of the internal shell only, so bash becomes one. */
static char *through_bash(const struct shell *shell, const char *command)
{
	char *bash = external_shell_path(shell);
	struct buf script = {0}, line = {0};

	buf_add_text(&script, shell->pipefail ? "set -o pipefail\n" : "");
	external_add_command(&script, command);
	text_add_quoted(&line, bash);
	buf_add_text(&line, " -c ");
	text_add_quoted(&line, buf_text(&script));
	buf_clear(&script);
	free(bash);
	return buf_detach(&line);
}

int untimed_run(struct shell *shell, const struct untimed *untimed, struct outcome *outcome)
{
	char *wrapped =
		untimed->wrapper && shell->external ? through_bash(shell, untimed->command) : NULL;
	struct shell copy = *shell;
	struct buf log = {0};

	copy.cwd = xstrdup(shell->cwd);
	copy.env = (struct strlist){0};
	strlist_add_all(&copy.env, &shell->env);
	copy.log = &log;
	copy.wrapper = untimed->wrapper;
	copy.external &= !wrapped;
	shell_run(&copy, &(struct shell_line){untimed->line, wrapped ?: untimed->command}, 1,
		  outcome);
	bool failed = outcome->ending != ENDING_EXIT || outcome->status;

	if (failed && !untimed->may_fail)
		buf_add_text(shell->log, buf_text(&log));
	shell->private = copy.private;
	copy.private = NULL;
	shell_clear(&copy);
	buf_clear(&log);
	free(wrapped);
	return failed ? -1 : 0;
}
