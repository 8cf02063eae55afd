#include "supervisor/supervisor_main.h"
#include "base/clock.h"
#include "base/file.h"
#include "exec/group.h"
#include "exec/interrupt.h"
#include "exec/tree.h"
#include "kernel/task.h"
#include "supervisor/launch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

struct side {
	char *strings;
	const char *command;
	struct shell shell;
	struct program *program;
};

static const char *next_string(const char **at)
{
	const char *string = *at;

	*at += strlen(string) + 1;
	return string;
}

static int read_side(struct side *side, struct error *err)
{
	struct wire_setup setup;

	if (fd_read_exactly(WIRE_SOCKET, &setup, sizeof(setup)) < 0)
		return error_errno(err, "cannot read the step");
	const char *at = side->strings = xcalloc(setup.length + 1, 1);

	if (fd_read_exactly(WIRE_SOCKET, side->strings, setup.length) < 0)
		return error_errno(err, "cannot read the step");
	side->shell = (struct shell){.cwd = xstrdup(next_string(&at)),
				     .pipefail = setup.pipefail,
				     .external = setup.external,
				     .sheds_footprint = setup.sheds_footprint,
				     .limits = setup.limits,
				     .deadline_ns = NO_DEADLINE};
	side->command = next_string(&at);
	side->shell.tmp_base = next_string(&at);
	while (at < side->strings + setup.length)
		strlist_add(&side->shell.env, next_string(&at));
	return 0;
}

static int set_up(struct side *own, struct side *baseline, struct launcher *launcher,
		  struct error *err)
{
	if (read_side(own, err) < 0 || read_side(baseline, err) < 0 ||
	    !(own->program = program_prepare(&own->shell, own->command, err)))
		return -1;
	if (*baseline->command &&
	    !(baseline->program = program_prepare(&baseline->shell, baseline->command, err)))
		return error_wrap(err, "the baseline");
	return launcher_init(launcher, WIRE_OUTPUT, WIRE_ERROR, err);
}

int supervisor_main(void)
{
	struct side sides[2] = {0}; /* the command, and its baseline */
	struct launcher launcher = {0};
	struct launch_report report = {0};
	struct launch_order order;
	struct error err = {0};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "lull");
	for (int fd = WIRE_SOCKET; fd <= WIRE_ERROR; fd++)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	interrupt_restore_reserved();
	tree_adopt_orphans();
	setpriority(PRIO_PROCESS, 0, task_best_nice());
	group_begin_session();
	bool failed = set_up(&sides[0], &sides[1], &launcher, &err) < 0;

	if (failed)
		report.note = err;
	while (fd_write_all(WIRE_SOCKET, &report, sizeof(report)) == 0 && !failed &&
	       fd_read_exactly(WIRE_SOCKET, &order, sizeof(order)) == 0)
		launch_run(&launcher, sides[order.baseline].program, &order, &report);
	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		program_free(sides[i].program);
		shell_clear(&sides[i].shell);
		free(sides[i].strings);
	}
	return failed;
}
