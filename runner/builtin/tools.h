/* The built-in commands that run in a process of their own, so that they can be in a pipeline. */
#ifndef BUILTIN_TOOLS_H
#define BUILTIN_TOOLS_H

#include "exec/spawn.h"

tool_main cat_main, diff_main;

/* `env` without a command: prints the environment, sorted. */
tool_main env_main;

/* Prints the error after the tool's name, and returns the exit status 1. */
int tool_fail(const char *name, const struct error *err);

/* Sets the error for the option for which getopt has just returned '?'. Returns -1. */
int builtin_refuse_option(char **argv, const char *accepted, struct error *err);

#endif
