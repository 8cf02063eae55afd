/* A test's own record of its runs: a word a line, in a file that no runner knows of. */
#ifndef BENCH_SELF_NOTES_H
#define BENCH_SELF_NOTES_H

#include <stdio.h>
#include <stdlib.h>

/* Does nothing without a path. */
static inline void note(const char *path, const char *word)
{
	if (!path)
		return;
	FILE *notes = fopen(path, "a");

	if (!notes || fprintf(notes, "%s\n", word) < 0 || fclose(notes) != 0) {
		perror(path);
		exit(2);
	}
}

#endif
