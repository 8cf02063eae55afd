#include "shell/shell.h"

#include "base/clock.h"
#include "base/file.h"
#include "clock/corrected.h"
#include "exec/interrupt.h"

#include <stdlib.h>
#include <unistd.h>

#define BRIEF_NS (5 * NS_PER_MS)

enum ending shell_must_stop(struct shell *shell)
{
	if (interrupt_requested())
		return ENDING_INTERRUPTED;
	if (clock_now_ns() < shell->deadline_ns ||
	    (shell->clock && corrected_extend(shell->clock, &shell->deadline_ns)))
		return ENDING_EXIT;
	return ENDING_TIMEOUT;
}

void shell_before_reaping(struct shell *shell, pid_t command, int64_t began_ns)
{
	struct task_times times;

	if (shell->clock)
		corrected_update(shell->clock);
	else if (clock_now_ns() - began_ns > BRIEF_NS && task_read_times(command, &times))
		shell->delay_ns += times.delay_ns;
}

void shell_open(struct shell *shell)
{
	if (shell->private)
		return;
	shell->private = xcalloc(1, sizeof(*shell->private));
	shell->private->null_fd = -1;
	shell->private->child_signal_fd = -1;
}

void shell_clear(struct shell *shell)
{
	struct shell_private *state = shell->private;

	if (state) {
		for (size_t i = 0; i < state->pipe_count; i++) {
			close(state->pipes[i].read);
			close(state->pipes[i].write);
		}
		free(state->pipes);
		capture_clear(&state->background);
		fd_close(&state->null_fd);
		fd_close(&state->child_signal_fd);
		strlist_clear(&state->folders);
		free(state);
	}
	strlist_clear(&shell->env);
	free(shell->cwd);
	shell->cwd = NULL;
	shell->private = NULL;
}
