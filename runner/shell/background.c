#include "shell/background.h"

#include "shell/log.h"
#include "shell/shell.h"

size_t background_watch(const struct shell *shell, size_t taken, struct pollfd *fds)
{
	const struct shell_private *state = shell->private;
	size_t count = 0;

	for (size_t i = taken; state && i < state->pipe_count; i++)
		fds[count++] = (struct pollfd){state->pipes[i].read, POLLIN, 0};
	return count;
}

size_t background_drain(const struct shell *shell, size_t taken)
{
	struct shell_private *state = shell->private;

	if (!state)
		return 0;
	uint64_t before = state->background.total;

	for (size_t i = taken; i < state->pipe_count; i++)
		capture_drain(&state->background, state->pipes[i].read);
	return (size_t)(state->background.total - before);
}

void background_log(const struct shell *shell)
{
	if (!shell->private || !shell->private->background.total)
		return;
	log_box(shell->log, "output of earlier commands", &shell->private->background, "");
	capture_clear(&shell->private->background);
}
