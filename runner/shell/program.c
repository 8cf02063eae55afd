#include "shell/program.h"

#include "base/clock.h"
#include "clock/corrected.h"
#include "exec/interrupt.h"
#include "shell/command.h"
#include "shell/external.h"
#include "shell/interpret.h"
#include "shell/redirect.h"
#include "shell/shell.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What bash reads otherwise than the internal shell does. */
#define BASH_SYNTAX "$`\\~#(){}[]*?"

struct program {
	const struct shell *shell;
	char *text;
	struct shell_list list;
	bool is_direct; /* `command` is started, and nothing is interpreted */
	struct command command;
	struct footprint footprint;
};

static bool is_single(const struct shell_list *list)
{
	return list->pipeline_count == 1 && list->pipelines[0].command_count == 1;
}

static int prepare_internal(struct program *program, struct error *err)
{
	if (shell_list_parse(&program->list, program->text, err) < 0)
		return error_wrap(err, "shell syntax");
	if (!program->list.pipeline_count)
		return error_set(err, "the command is empty");
	if (!is_single(&program->list))
		return 0;
	if (command_prepare(&program->command, program->shell, program->list.pipelines[0].commands,
			    COMMAND_MEASURED, err) < 0)
		return -1;
	program->is_direct = !program->command.negations.length;
	return 0;
}

static void prepare_for_bash(struct program *program)
{
	static const struct shell_command no_redirections;
	struct command *command = &program->command;
	struct buf script = {0};

	command_clear(command);
	command->syntax = &no_redirections;
	command->path = external_shell_path(program->shell);
	buf_add_text(&script, program->shell->pipefail ? "set -o pipefail\n" : "");
	external_add_command(&script, program->text);
	strlist_add(&command->argv, command->path);
	strlist_add(&command->argv, "-c");
	strlist_adopt(&command->argv, buf_detach(&script));
	program->is_direct = true;
}

struct program *program_prepare(const struct shell *shell, const char *command, struct error *err)
{
	struct program *program = xcalloc(1, sizeof(*program));

	program->shell = shell;
	program->text = xstrdup(command);
	int rc = prepare_internal(program, err);

	if (shell->external && (!program->is_direct || strpbrk(command, BASH_SYNTAX))) {
		prepare_for_bash(program);
	} else if (rc < 0) {
		program_free(program);
		return NULL;
	}
	if (shell->sheds_footprint)
		footprint_find(&program->footprint);
	return program;
}

_Noreturn static void die_of(int number)
{
	sigset_t none;

	/* The command has left its own core, if any. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	raise(number);
	_exit(128 + number);
}

/* `shell` is this process's own copy. */
_Noreturn static void interpret(struct shell *shell, const char *text)
{
	struct outcome outcome;

	interrupt_uninstall();
	shell->log = NULL;
	shell->wrapper = NULL;
	shell_open(shell);
	shell->private->transparent = true;
	shell->private->child_signal_fd = -1; /* the caller may have closed it */
	shell_run(shell, &(struct shell_line){.command = text}, 1, &outcome);
	if (outcome.ending == ENDING_SIGNAL)
		die_of(outcome.status);
	if (outcome.ending != ENDING_EXIT || outcome.status == STATUS_NOT_RUN)
		spawn_give_up(&outcome.note);
	_exit(outcome.status);
}

void program_become(const struct program *program, const struct corrected_clock *clock)
{
	struct shell shell = *program->shell;
	struct redirected opened = {0};
	struct error err;

	shell.deadline_ns = NO_DEADLINE; /* the caller keeps the time */
	shell.clock = clock;
	if (!program->is_direct)
		interpret(&shell, program->text);
	struct spawn spawn = command_spawn(&program->command, &shell);

	if (redirect_apply(program->command.syntax, &shell, spawn.fds, &opened, &err) < 0)
		spawn_give_up(&err);
	if (clock)
		spawn.envp =
			spawn.tool ? spawn.envp : corrected_hand_on(clock, spawn.path, spawn.envp);
	else
		spawn.footprint = program->footprint;
	spawn_become(&spawn);
}

void program_free(struct program *program)
{
	if (!program)
		return;
	command_clear(&program->command);
	footprint_clear(&program->footprint);
	shell_list_clear(&program->list);
	free(program->text);
	free(program);
}
