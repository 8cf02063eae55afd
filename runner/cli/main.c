#include "base/file.h"
#include "base/text.h"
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
	{"measure", command_measure}, {"doctor", command_doctor}, {"merge", command_merge},
	{"history", command_history}, {"init", command_init},     {"--licenses", command_licenses},
};

/* Otherwise the first file opened would become one. A write to such a stream still fails. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			return;
}

/* These came after the first release, in which the word was a path. It still is one where that
 * exists, unless a flag shows that the subcommand is meant. */
static bool names_newer_command(int argc, char **argv, const char *name)
{
	if (argc < 2 || strcmp(argv[1], name) != 0)
		return false;
	for (int i = 2; i < argc; i++)
		if (text_after(argv[i], "--max-slowdown") ||
		    text_after(argv[i], "--baseline-dir") || text_after(argv[i], "--build"))
			return true;
	return access(name, F_OK) < 0;
}

/* The same for `exec`, which "--" before a command shows to be meant. */
static bool names_exec(int argc, char **argv)
{
	if (argc < 2 || strcmp(argv[1], "exec") != 0)
		return false;
	for (int i = 2; i < argc - 1; i++)
		if (strcmp(argv[i], "--") == 0)
			return true;
	return access("exec", F_OK) < 0;
}

static int dispatch(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].start(argc - 1, argv + 1);
	if (names_newer_command(argc, argv, "compare"))
		return command_compare(argc - 1, argv + 1);
	if (names_newer_command(argc, argv, "diff"))
		return command_diff(argc - 1, argv + 1);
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
	if (names_exec(argc, argv))
		return command_exec(argc - 1, argv + 1);
	bisect_look_for_flag(argc, argv);
	return bisect_status(dispatch(argc, argv));
}
