/* Hands the corrected clock on to each program that a test starts, and keeps the names of those
 * that do not take it. It allocates nothing and takes no lock, so a child of vfork may call it. */
#ifndef CLOCK_PROGRAMS_H
#define CLOCK_PROGRAMS_H

#include "clock/page.h"

#include <stddef.h>

/* The room, in pointers, that programs_environment needs. */
size_t programs_environment_size(char *const *environment, const char *clock_path);
/* Fills `room` with the environment and whatever it lacks for the clock at `clock_path`, keeping
 * what it preloads itself. */
char **programs_environment(char **room, char *const *environment, const char *clock_path);

/* Records a program by the last part of its path. */
void programs_note(struct clock_page *page, const char *path, enum bypass state);
/* Takes back one record of it as BYPASS_UNLOADED. */
void programs_forget(struct clock_page *page, const char *path);

/* Shell assignments, of at most 300 bytes, that do the same for the command after them. Returns
 * their end. */
char *programs_shell_settings(char *text, const char *clock_path);

/* The clock's path in an environment, or NULL. */
const char *programs_clock_path(char *const *environment);
/* Takes the clock out of a program's own environment again. */
void programs_hide_clock(char **environment, const char *clock_path);

#endif
