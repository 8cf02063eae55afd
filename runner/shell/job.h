/* A pipeline's processes: starts them, collects their output and waits for them.
 *
 * A job ends when its processes have, whoever still holds their pipes. SIGCHLD must be blocked, and
 * any other child that ends meanwhile is reaped too. */
#ifndef SHELL_JOB_H
#define SHELL_JOB_H

#include "exec/capture.h"
#include "shell/command.h"

struct stage {
	struct command command;
	pid_t pid;    /* 0 unless it is running */
	int status;   /* the exit status, or a signal's negated number */
	bool stopped; /* by a signal */
	int next_fd;  /* the next stage's end of the pipe between them, or -1 */
	bool cut_off; /* that pipe was closed because it wrote on and on to nobody */
	struct capture out, errors;
};

struct job {
	struct shell *shell;
	struct stage *stages; /* owned */
	size_t count;
	int64_t began_ns;
};

/* Stages without commands, for the caller to prepare. */
void job_init(struct job *job, struct shell *shell, size_t count);

/* Gives ENDING_EXIT, with `*culprit` NULL, when every stage has ended by itself. Otherwise those
 * still running keep their `pid`, but are killed along with every other descendant. `*culprit` is a
 * stage that could not start, for the reason in err: ENDING_EXIT if that fails the test. */
enum ending job_run(struct job *job, struct stage **culprit, struct error *err);

void job_clear(struct job *job);

#endif
