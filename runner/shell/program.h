/* A command that is prepared once and started many times, each in a child of the caller's. */
#ifndef SHELL_PROGRAM_H
#define SHELL_PROGRAM_H

#include "shell/shell.h"

struct program;

/* Parses the command and finds its executable. A plain command (one program, perhaps with `env`
 * and redirections) needs no shell, and means the program on PATH even where a builtin has its
 * name. Returns NULL for a syntax error or a missing program. The shell must outlive it. */
struct program *program_prepare(const struct shell *shell, const char *command, struct error *err);

/* Call in a forked child whose descriptors 0, 1 and 2 are set. Becomes a plain command; interprets
 * any other and ends as it did. A failure to start is told on descriptor 2, with status 127.
 * `clock` is for it to run on, or NULL. */
_Noreturn void program_become(const struct program *program, const struct corrected_clock *clock);

void program_free(struct program *program);

#endif
