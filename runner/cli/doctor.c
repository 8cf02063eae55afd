/* `lull doctor`: what this machine can measure, how noisy it is, and how to improve it. */
#include "cli/commands.h"
#include "cli/flags.h"
#include "pool/checkup.h"
#include "schedule/topology.h"

#include <stdio.h>

static int examine(const struct strlist *operands)
{
	struct buf table = {0};
	cpu_set_t cpus;

	if (operands->count)
		return complain("lull doctor takes no argument, but got '%s'", operands->items[0]);
	cpus_usable(&cpus);
	checkup_table(&table, &cpus);
	fputs(buf_text(&table), stdout);
	buf_clear(&table);
	return fflush(stdout) == 0 ? STATUS_OK : complain("cannot write the findings: %m");
}

int command_doctor(int argc, char **argv)
{
	struct syntax syntax = {
		.usage = "usage: lull doctor\n\nShows what this machine can measure, "
			 "how noisy it is, and how to improve it."};
	struct strlist operands = {0};
	int status;

	if (flags_parse(&syntax, argc, argv, &operands, &status))
		status = examine(&operands);
	strlist_clear(&operands);
	return status;
}
