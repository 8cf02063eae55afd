#include "base/mem.h"
#include "cli/commands.h"

#include <string.h>

static const struct {
	const char *name;
	int (*start)(int argc, char **argv);
} commands[] = {
	{"run", command_run},
	{"merge", command_merge},
	{"history", command_history},
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].start(argc - 1, argv + 1);
	return command_run(argc, argv);
}
