#include "base/file.h"
#include "check/filecheck.h"
#include "cli/bisect.h"
#include "cli/commands.h"
#include "clock/corrected.h"
#include "supervisor/supervisor_main.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const struct {
	const char *name;
	int (*start)(int argc, char **argv);
} commands[] = {
	{"measure", command_measure}, {"compare", command_compare},
	{"diff", command_diff},       {"doctor", command_doctor},
	{"merge", command_merge},     {"history", command_history},
	{"init", command_init},       {"--licenses", command_licenses},
};

/* Otherwise the first file opened would become one. A write to such a stream still fails. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			return;
}

static int dispatch(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].start(argc - 1, argv + 1);
	return command_run(argc, argv);
}

int main(int argc, char **argv)
{
	occupy_closed_streams();
	/* Scripts that bash runs reach the built-in FileCheck through a link to this program. */
	if (argc > 0 && strcmp(path_name(argv[0]), "FileCheck") == 0)
		return filecheck_main(argc, argv);
	corrected_leave(argv);
	if (argc == 2 && strcmp(argv[1], SUPERVISOR_FLAG) == 0)
		return supervisor_main();
	if (argc > 1 && strcmp(argv[1], "exec") == 0)
		return command_exec(argc - 1, argv + 1);
	bisect_look_for_flag(argc, argv);
	return bisect_status(dispatch(argc, argv));
}
