/* Turns a SNIPPET step into a program that reports its `latency`, in cycles for one pass, as
 * ordinary samples on stdout. */
#ifndef SNIPPET_SNIPPET_H
#define SNIPPET_SNIPPET_H

#include "script/step.h"
#include "shell/shell.h"

/* Builds it in the folder TMP_BASE.snippet-LINE with the system's toolchain. Sets *command, which
 * the caller frees, and adds how cycles are measured to `notes`. An error names `file` and the line
 * at fault, and makes the test UNRESOLVED. */
int snippet_build(const struct step *step, const char *file, struct shell *shell, char **command,
		  struct strlist *notes, struct error *err);

#endif
