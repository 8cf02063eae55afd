/* Applies a command's redirections, left to right, to the descriptors that it will start with. */
#ifndef SHELL_REDIRECT_H
#define SHELL_REDIRECT_H

#include "script/shell_syntax.h"
#include "shell/shell.h"

/* The files that were opened. A zeroed struct is empty. */
struct redirected {
	int fds[SHELL_REDIRECTION_LIMIT];
	size_t count;
};

/* Close `opened` either way. The wait for a FIFO's other end stops at the shell's deadline. */
int redirect_apply(const struct shell_command *syntax, struct shell *shell, int fds[3],
		   struct redirected *opened, struct error *err);

void redirect_close(struct redirected *opened);

/* The file that a redirection names, or NULL when its glob matches several. */
char *redirect_path(const struct shell_redirection *redirection, const char *cwd);

#endif
