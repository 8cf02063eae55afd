#include "run/obstacle.h"

#include "kernel/machine.h"
#include "supervisor/trace.h"

static const char *obstacle_of(int (*check)(struct error *err), struct error *why, bool *checked)
{
	if (!*checked && check(why) == 0)
		why->text[0] = '\0';
	*checked = true;
	return why->text[0] ? why->text : NULL;
}

const char *obstacle_find(bool needs_ptrace)
{
	static struct error why[2];
	static bool checked[2];
	const char *obstacle = obstacle_of(machine_check_schedstat, &why[0], &checked[0]);

	return obstacle || !needs_ptrace ? obstacle
					 : obstacle_of(trace_check, &why[1], &checked[1]);
}
