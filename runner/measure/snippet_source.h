/* A snippet's text, turned into the assembly that harness/kernels.S includes. No I/O. */
#ifndef MEASURE_SNIPPET_SOURCE_H
#define MEASURE_SNIPPET_SOURCE_H

#include "base/buf.h"
#include "base/error.h"

/* The assembler reports a mistake in the snippet as SNIPPET_FILE ":LINE:". */
#define SNIPPET_FILE "SNIPPET"

enum {
	SNIPPET_LINE_LIMIT = 10000,
	SNIPPET_MEMORY_LIMIT = 1 << 30, /* bytes in one MEM-DEF */
};

/* A zeroed struct is empty. */
struct snippet_source {
	struct buf body;  /* one pass */
	struct buf setup; /* initial register values, then the `setup:` lines */
	struct buf data;  /* the numbers of copies, and the memory to map */
};

/* `line` is that of the text's first line; after an error, of the line at fault. Clear the source
 * either way. */
int snippet_translate(struct snippet_source *out, const char *text, unsigned *line,
		      struct error *err);

void snippet_source_clear(struct snippet_source *source);

#endif
