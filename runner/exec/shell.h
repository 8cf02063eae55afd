/* Runs a test's RUN lines, as lit's internal shell does or through bash.
 *
 * Every command's tree ends with the test: see exec/tree.h. */
#ifndef EXEC_SHELL_H
#define EXEC_SHELL_H

#include "base/buf.h"
#include "base/error.h"
#include "base/strlist.h"

#include <stdint.h>

/* The state that one RUN line leaves to the next. Zero it, then fill the fields below. */
struct shell {
	char *cwd;          /* owned */
	struct strlist env; /* owned */
	bool pipefail;
	bool external;                 /* lit's execute_external */
	const char *tmp_base;          /* where an external script is written: TMP_BASE.script */
	const struct strlist *wrapper; /* put before the script, for --vg; may be NULL */
	int64_t deadline_ns;           /* or NO_DEADLINE */
	struct buf *log;               /* gets the commands and a capped part of their output */

	/* Over the commands of the last shell_run, compilers and other build tools left out.
	 * Gathered only with `watch_delay`. */
	bool watch_delay;
	int64_t wall_ns, delay_ns;

	struct shell_private *private; /* pushd's stack, umask, ulimit */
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
	ENDING_ERROR,       /* lull could not run it, for want of descriptors for example */
};

struct outcome {
	enum ending ending;
	int status;
	unsigned line;     /* of the last RUN line started */
	struct error note; /* a one-line cause for anything but success */
};

/* Runs the lines in order and stops at the first that fails. */
void shell_run(struct shell *shell, const struct shell_line *lines, size_t count,
	       struct outcome *out);

void shell_clear(struct shell *shell);

#endif
