/* A check file or an input, in the form that matching sees: CRLF is LF and, unless white space is
 * strict, each run of blanks and tabs is one blank. */
#ifndef CHECK_SOURCE_H
#define CHECK_SOURCE_H

#include "base/buf.h"

#include <stdbool.h>
#include <stdint.h>

/* So that every offset fits in 32 bits. */
#define SOURCE_LIMIT_BYTES ((size_t)1 << 30)

/* From offset `start` up to `end`. */
struct extent {
	size_t start, end;
};

struct source {
	const char *name;
	struct buf text;       /* owned; may hold NULs */
	uint32_t *line_starts; /* owned; after a final newline comes one empty line */
	size_t line_count, longest_line;
};

/* Call once, when `name` and `text` are set. */
void source_prepare(struct source *source, bool strict_whitespace);
void source_clear(struct source *source);

/* Lines count from 1, and their spans leave the newline out. */
size_t source_line_at(const struct source *source, size_t offset);
struct extent source_line(const struct source *source, size_t line);

#endif
