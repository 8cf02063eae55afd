#include "shell/pipeline.h"

#include "base/file.h"
#include "builtin/echo.h"
#include "exec/interrupt.h"
#include "shell/job.h"
#include "shell/log.h"
#include "shell/redirect.h"
#include "shell/shell.h"
#include "shell/stage_log.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Stand for a builtin's own streams among real descriptors. */
enum {
	CAPTURED_OUT = 0x7ffffff1,
	CAPTURED_ERRORS,
};

static const char *name_of(const struct stage *stage)
{
	const struct command *command = &stage->command;

	return command->argv.count ? command->argv.items[0] : command->syntax->words[0].text;
}

/* Ends the script at a stage that could not run, for the reason in out->note. */
static bool refuse(const struct job *job, struct stage *stage, enum ending ending,
		   struct outcome *out)
{
	enum ending stop = shell_must_stop(job->shell);

	capture_add(&stage->errors, out->note.text, strlen(out->note.text));
	log_stage(job->shell, stage, STATUS_NOT_RUN);
	out->ending = stop == ENDING_EXIT ? ending : stop;
	out->status = STATUS_NOT_RUN;
	return false;
}

static bool cut_short(const struct job *job, enum ending ending, struct outcome *out)
{
	out->ending = ending;
	out->status = -SIGKILL;
	for (size_t i = 0; i < job->count; i++) {
		const struct stage *stage = &job->stages[i];

		log_stage(job->shell, stage, 0);
		if (!stage->pid || ending == ENDING_ERROR)
			continue;
		error_format(&out->note, "'%s' was %s when %s", name_of(stage),
			     stage->stopped ? "stopped by a signal" : "still running",
			     ending == ENDING_TIMEOUT ? "the time ran out"
						      : "the run was interrupted");
		log_remark(job->shell->log, "error", out->note.text);
	}
	return false;
}

static int status_of(const struct stage *stage)
{
	bool by_sigpipe = stage->status == -SIGPIPE || stage->status == 128 + SIGPIPE;

	return command_status(&stage->command, stage->cut_off && by_sigpipe ? 0 : stage->status);
}

static void describe_failure(const struct stage *stage, struct outcome *out)
{
	out->ending = stage->status < 0 ? ENDING_SIGNAL : ENDING_EXIT;
	out->status = stage->status < 0 ? -stage->status : status_of(stage);
	if (stage->status < 0)
		error_format(&out->note, "'%s' was killed by signal %d (%s)", name_of(stage),
			     out->status, strsignal(out->status));
	else
		error_format(&out->note, "'%s' exited with status %d%s", name_of(stage),
			     stage->status,
			     stage->command.negations.length ? ", which its 'not' rejects" : "");
}

/* A crash, wherever it is in a failing pipeline, outranks the exit status. */
static bool conclude(const struct job *job, struct outcome *out)
{
	const struct stage *failed = NULL, *crashed = NULL;

	for (size_t i = 0; i < job->count; i++) {
		const struct stage *stage = &job->stages[i];
		int status = status_of(stage);

		log_stage(job->shell, stage, status);
		if (status && (job->shell->pipefail || i + 1 == job->count))
			failed = stage;
		if (status && stage->status < 0 && !crashed)
			crashed = stage;
	}
	if (failed)
		describe_failure(crashed ? crashed : failed, out);
	return true;
}

static int deliver(struct stage *stage, const struct buf *text, int fd)
{
	if (!text->length)
		return 0;
	if (fd == CAPTURED_OUT || fd == CAPTURED_ERRORS) {
		capture_add(fd == CAPTURED_OUT ? &stage->out : &stage->errors, text->data,
			    text->length);
		return 0;
	}
	interrupt_tick(true); /* it may be a FIFO that nobody reads */
	int rc = fd_write_all(fd, text->data, text->length);

	interrupt_tick(false);
	return rc;
}

static int check_echo(const struct command *command, struct error *err)
{
	for (size_t i = 0; i < command->syntax->redirection_count; i++) {
		const struct shell_redirection *redirection = &command->syntax->redirections[i];

		if (redirection->fd != STDOUT_FILENO || redirection->kind == REDIRECT_BOTH)
			return error_set(err,
					 "only the standard output of 'echo' can be redirected");
	}
	return 0;
}

static bool run_builtin(const struct job *job, struct outcome *out)
{
	struct stage *stage = job->stages;
	const struct command *command = &stage->command;
	struct builtin_call call = {.cwd = &job->shell->cwd,
				    .env = &job->shell->env,
				    .folders = &job->shell->private->folders,
				    .limits = &job->shell->limits,
				    .argc = (int)command->argv.count,
				    .argv = command->argv.items};
	bool transparent = job->shell->private->transparent;
	int fds[3] = {-1, transparent ? 1 : CAPTURED_OUT, transparent ? 2 : CAPTURED_ERRORS};
	struct redirected opened = {0};
	enum ending refusal = ENDING_ERROR;

	if (command->builtin == builtin_echo && check_echo(command, &out->note) < 0)
		return refuse(job, stage, ENDING_EXIT, out);
	stage->status = redirect_apply(command->syntax, job->shell, fds, &opened, &out->note);
	if (stage->status == 0) {
		refusal = ENDING_EXIT;
		stage->status = command->builtin(&call, &out->note);
	}
	if (deliver(stage, &call.out, fds[1]) < 0 || deliver(stage, &call.errors, fds[2]) < 0) {
		refusal = ENDING_ERROR;
		stage->status = error_errno(&out->note, "'%s' cannot write", name_of(stage));
	}
	redirect_close(&opened);
	buf_clear(&call.out);
	buf_clear(&call.errors);
	return stage->status < 0 ? refuse(job, stage, refusal, out) : conclude(job, out);
}

static bool run_processes(struct job *job, struct outcome *out)
{
	struct stage *culprit;
	enum ending ending = job_run(job, &culprit, &out->note);

	if (culprit)
		return refuse(job, culprit, ending, out);
	if (ending != ENDING_EXIT)
		return cut_short(job, ending, out);
	return conclude(job, out);
}

static bool prepare_and_run(struct job *job, const struct shell_pipeline *pipeline,
			    struct outcome *out)
{
	for (size_t i = 0; i < job->count; i++)
		if (command_prepare(&job->stages[i].command, job->shell, &pipeline->commands[i],
				    job->count > 1 ? COMMAND_IN_PIPELINE : COMMAND_ALONE,
				    &out->note) < 0)
			return refuse(job, &job->stages[i], ENDING_EXIT, out);
	return job->stages[0].command.builtin ? run_builtin(job, out) : run_processes(job, out);
}

bool pipeline_run(struct shell *shell, const struct shell_pipeline *pipeline, struct outcome *out)
{
	struct job job;

	out->ending = shell_must_stop(shell);
	out->status = 0;
	out->note.text[0] = '\0';
	if (out->ending != ENDING_EXIT) {
		error_format(&out->note, "%s before '%s' could start",
			     out->ending == ENDING_TIMEOUT ? "the time ran out"
							   : "the run was interrupted",
			     pipeline->commands[0].words[0].text);
		return false;
	}
	job_init(&job, shell, pipeline->command_count);
	bool may_go_on = prepare_and_run(&job, pipeline, out);

	job_clear(&job);
	return may_go_on;
}
