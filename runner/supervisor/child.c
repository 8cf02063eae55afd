#include "supervisor/child.h"

#include "kernel/task.h"

#include <unistd.h>

sigset_t child_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	return set;
}

void child_enter(const struct child_streams *streams)
{
	sigset_t signals = child_signal();

	dup2(streams->output_fd, STDOUT_FILENO);
	dup2(streams->error_fd, STDERR_FILENO);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	task_set_slice(0, 0);
}
