#include "shell/redirect.h"

#include "base/file.h"
#include "base/text.h"
#include "exec/interrupt.h"
#include "shell/background.h"
#include "shell/command.h"
#include "shell/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *redirect_path(const struct shell_redirection *redirection, const char *cwd)
{
	struct strlist matches = {0};

	command_add_matches(&matches, &redirection->target, cwd);
	char *path = matches.count == 1 ? path_join(cwd, matches.items[0]) : NULL;

	strlist_clear(&matches);
	return path;
}

/* Which of the command's own descriptors is meant, or -1. To open such a name here would reach
 * lull's. */
static int descriptor_named(const struct shell_redirection *redirection)
{
	static const char *const names[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
	const char *target = redirection->target.text;
	const char *number = text_after(target, "/dev/fd/");
	long fd;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(target, names[i]) == 0)
			return (int)i;
	if (redirection->kind == REDIRECT_DUPLICATE)
		number = target;
	return number && text_to_long(number, 0, 2, &fd) ? (int)fd : -1;
}

static int open_target(const struct shell_redirection *redirection, struct shell *shell,
		       struct error *err)
{
	int flags = redirection->kind == REDIRECT_READ     ? O_RDONLY
		    : redirection->kind == REDIRECT_APPEND ? O_WRONLY | O_CREAT | O_APPEND
							   : O_WRONLY | O_CREAT | O_TRUNC;
	char *path = redirect_path(redirection, shell->cwd);

	if (!path)
		return error_set(err, "'%s %s' matches more than one file", redirection->spelling,
				 redirection->target.text);
	int fd;

	interrupt_tick(true);
	while ((fd = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666)) < 0 && errno == EINTR &&
	       shell_must_stop(shell) == ENDING_EXIT)
		background_drain(shell, 0);
	if (fd < 0)
		error_format_errno(err, "cannot open %s for '%s'", path, redirection->spelling);
	interrupt_tick(false);
	free(path);
	return fd;
}

int redirect_apply(const struct shell_command *syntax, struct shell *shell, int fds[3],
		   struct redirected *opened, struct error *err)
{
	for (size_t i = 0; i < syntax->redirection_count; i++) {
		const struct shell_redirection *redirection = &syntax->redirections[i];
		int named = descriptor_named(redirection);
		int fd = named >= 0 ? fds[named] : open_target(redirection, shell, err);

		if (fd < 0)
			return -1;
		if (named < 0)
			opened->fds[opened->count++] = fd;
		fds[redirection->fd] = fd;
		if (redirection->kind == REDIRECT_BOTH)
			fds[STDERR_FILENO] = fd;
	}
	return 0;
}

void redirect_close(struct redirected *opened)
{
	while (opened->count)
		close(opened->fds[--opened->count]);
}
