/* Arguments that come from elsewhere than argv: @FILE and LIT_OPTS. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "base/error.h"
#include "base/strlist.h"

/* Adds the word or, for @FILE, each line of that file in the same way. */
int arguments_add(struct strlist *arguments, const char *word, struct error *err);

/* Adds the words of a text, with a shell's quotes and backslashes and no expansion. */
int arguments_split(struct strlist *arguments, const char *text, struct error *err);

#endif
