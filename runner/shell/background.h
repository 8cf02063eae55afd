/* The output of what earlier lines left running, such as a server's log. Whoever waits for anything
 * on a test's behalf reads it meanwhile, or the server would block. */
#ifndef SHELL_BACKGROUND_H
#define SHELL_BACKGROUND_H

#include "script/shell_syntax.h"
#include "shell/shell.h"

#include <poll.h>

enum {
	BACKGROUND_PIPE_LIMIT = 1 + SHELL_PIPELINE_LIMIT
};

/* Fills in the pipes for poll, and returns how many there are. The first `taken` are passed over:
 * a running pipeline reads them as its own. */
size_t background_watch(const struct shell *shell, size_t taken, struct pollfd *fds);

/* Reads what they hold now, and returns how many bytes that was. */
size_t background_drain(const struct shell *shell, size_t taken);

/* Moves what has been read to the shell's log. */
void background_log(const struct shell *shell);

#endif
