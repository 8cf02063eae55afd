/* The subcommands. Each gets its own name as argv[0], prints its own errors and returns the exit
 * status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "base/mem.h"

enum {
	STATUS_OK,
	STATUS_FAILED, /* a test failed, or the run was cut short */
	STATUS_USAGE,  /* bad usage or configuration, or no tests */
};

/* Prints "lull: error: MESSAGE" and returns STATUS_USAGE. */
PRINTF_LIKE(1) int complain(const char *format, ...);

int command_run(int argc, char **argv);
int command_measure(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_exec(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_history(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_init(int argc, char **argv);
int command_licenses(int argc, char **argv);

#endif
