/* Arguments as text: read from @FILE and LIT_OPTS, or written as a command line. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "base/error.h"
#include "base/strlist.h"

/* Adds the word or, for @FILE, each line of that file in the same way. */
int arguments_add(struct strlist *arguments, const char *word, struct error *err);

/* Adds the words of a text, with a shell's quotes and backslashes and no expansion. */
int arguments_split(struct strlist *arguments, const char *text, struct error *err);

/* The words, quoted for a shell. The caller frees the text. */
char *arguments_join(const struct strlist *words);

#endif
