/* `lull doctor`: what this machine can measure, how noisy it is, and how to improve it. */
#include "cli/commands.h"
#include "cli/flags.h"
#include "pool/checkup.h"
#include "schedule/topology.h"

#include <stdio.h>

static void show(const cpu_set_t *cpus)
{
	struct checkup checkup = {0};

	checkup_whole(&checkup, cpus);
	for (size_t i = 0; i < checkup.count; i++) {
		const struct checkup_item *item = &checkup.items[i];

		printf("%-9s %-4s %s\n", item->topic, item->remedy ? "WARN" : "ok", item->text);
		if (item->remedy)
			printf("%14s remedy: %s\n", "", item->remedy);
	}
	checkup_clear(&checkup);
}

int command_doctor(int argc, char **argv)
{
	struct syntax syntax = {
		.usage = "usage: lull doctor\n\nShows what this machine can measure, "
			 "how noisy it is, and how to improve it."};
	struct strlist operands = {0};
	cpu_set_t cpus;
	int status;
	bool parsed = flags_parse(&syntax, argc, argv, &operands, &status);

	if (parsed && operands.count)
		status = complain("lull doctor takes no argument, but got '%s'", operands.items[0]);
	parsed &= !operands.count;
	strlist_clear(&operands);
	if (!parsed)
		return status;
	cpus_usable(&cpus);
	show(&cpus);
	return fflush(stdout) == 0 ? STATUS_OK : complain("cannot write the findings: %m");
}
