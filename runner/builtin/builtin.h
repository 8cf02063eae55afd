/* The commands that run inside the shell: cd pushd popd export umask ulimit : echo mkdir rm. */
#ifndef BUILTIN_BUILTIN_H
#define BUILTIN_BUILTIN_H

#include "builtin/call.h"

/* NULL when there is none of that name. */
builtin_main *builtin_find(const char *name);

/* Applies env's leading arguments (-i, -u NAME, NAME=VALUE) and returns the words after them. */
char **builtin_edit_env(struct strlist *env, char **words);

#endif
