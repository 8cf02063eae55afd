#include "run/obstacle.h"

#include "kernel/machine.h"

static const char *obstacle_of(int (*check)(struct error *err), struct error *why, bool *checked)
{
	if (!*checked && check(why) == 0)
		why->text[0] = '\0';
	*checked = true;
	return why->text[0] ? why->text : NULL;
}

const char *obstacle_find(bool needs_ptrace)
{
	static struct error why;
	static bool checked;

	(void)needs_ptrace;
	return obstacle_of(machine_check_schedstat, &why, &checked);
}
