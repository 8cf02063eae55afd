/* A snippet's text, turned into the assembly that harness/kernels.S includes. No I/O. */
#ifndef SNIPPET_SNIPPET_SOURCE_H
#define SNIPPET_SNIPPET_SOURCE_H

#include "base/buf.h"
#include "base/error.h"

enum {
	SNIPPET_LINE_LIMIT = 10000,
	SNIPPET_MEMORY_LIMIT = 1 << 30, /* bytes in one MEM-DEF */
};

/* Line N of `body` and of `setup` comes from line N of the snippet, so that the assembler's
 * messages can be traced. A zeroed struct is empty. */
struct snippet_source {
	struct buf body;  /* one pass */
	struct buf setup; /* initial register values and the `setup:` lines */
	struct buf data;  /* the numbers of copies, and the memory to map */
};

/* `line` is that of the text's first line; after an error, of the line at fault. Clear the source
 * either way. */
int snippet_translate(struct snippet_source *out, const char *text, unsigned *line,
		      struct error *err);

void snippet_source_clear(struct snippet_source *source);

#endif
