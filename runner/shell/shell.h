/* The state of the shell that runs a test's lines, and how a line can end. */
#ifndef SHELL_SHELL_H
#define SHELL_SHELL_H

#include "base/buf.h"
#include "base/error.h"
#include "base/strlist.h"
#include "exec/capture.h"
#include "exec/spawn.h"

#include <stdint.h>
#include <sys/types.h>

struct pipe_ends {
	int read, write;
};

/* The part of a shell that only shell/ uses. */
struct shell_private {
	struct strlist folders; /* pushd's stack */

	/* Commands use this process's descriptors 0 to 2 and its process group; there is no log. */
	bool transparent;

	/* Opened on first use, else -1. */
	int null_fd, child_signal_fd;
	/* The first takes standard output, the rest the errors of a pipeline's commands. They stay
	 * open, so that a command's end wakes the shell once and a daemon may go on writing. */
	struct pipe_ends *pipes;
	size_t pipe_count;
	struct capture background; /* read from them between commands, and not yet logged */
};

/* The state that one RUN line leaves to the next. Zero it, then fill the fields below. */
struct shell {
	char *cwd;          /* owned */
	struct strlist env; /* owned */
	struct shell_limits limits;
	bool pipefail;
	bool external;                       /* lit's execute_external */
	bool own_session;                    /* each program starts in a new session */
	bool sheds_footprint;                /* a measured program starts as in exec/footprint.h */
	const struct corrected_clock *clock; /* that its programs run on, or NULL */
	const char *tmp_base;          /* where an external script is written: TMP_BASE.script */
	const struct strlist *wrapper; /* for --vg: put before each program; or NULL */
	int64_t deadline_ns;           /* or NO_DEADLINE */
	struct buf *log;               /* gets the commands and a capped part of their output */

	int64_t delay_ns; /* for which its commands' first threads have waited for a CPU */

	struct shell_private *private; /* pushd's stack, open descriptors */
};

struct shell_line {
	unsigned line;
	const char *command;
};

enum ending {
	ENDING_EXIT,        /* `status` is the exit status, 0 for success */
	ENDING_SIGNAL,      /* `status` is the signal: a crash */
	ENDING_TIMEOUT,     /* the deadline passed */
	ENDING_INTERRUPTED, /* the run is being stopped */
	ENDING_ERROR,       /* bad syntax, a redirection that failed, too few descriptors */
};

struct outcome {
	enum ending ending;
	int status;
	unsigned line;     /* of the last RUN line started */
	struct error note; /* a one-line cause for anything but success */
};

/* ENDING_TIMEOUT or ENDING_INTERRUPTED when nothing more may run, else ENDING_EXIT. The clock may
 * put the deadline off. */
enum ending shell_must_stop(struct shell *shell);

/* Records how long a command waited for a CPU, which the kernel forgets once it is reaped. Without
 * a clock, one that began a moment ago is skipped: it cannot have waited for long. */
void shell_before_reaping(struct shell *shell, pid_t command, int64_t began_ns);

/* Gives the shell its private part, unless it has one. */
void shell_open(struct shell *shell);

void shell_clear(struct shell *shell);

#endif
