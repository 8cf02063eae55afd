/* `%if CONDITION %{ text %} %else %{ text %}` in a command. */
#ifndef SCRIPT_BRANCH_H
#define SCRIPT_BRANCH_H

#include "base/buf.h"
#include "base/error.h"
#include "base/strlist.h"

/* Appends the text with each %if replaced by the branch that the features choose. */
int branches_choose(const char *text, const struct strlist *features, struct buf *out,
		    struct error *err);

#endif
