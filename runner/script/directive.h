/* Finds the directives in a test file's text, and joins those that continue. */
#ifndef SCRIPT_DIRECTIVE_H
#define SCRIPT_DIRECTIVE_H

#include "base/buf.h"
#include "base/error.h"
#include "script/keyword.h"

enum {
	DIRECTIVE_LIMIT = 20000,
	DIRECTIVE_TEXT_LIMIT = 2 << 20, /* bytes in all the directives of a test */
};

struct directive {
	enum keyword keyword;
	unsigned line, last_line;
	bool prefixed;    /* with LULL- */
	bool unfinished;  /* it ends in a backslash, and nothing continued it */
	struct buf value; /* trimmed, with %(line) replaced in commands and definitions */
};

/* A file's directives in order. Starts zeroed but for the first three fields. */
struct script {
	const char *text; /* borrowed; cut at END. by the scan */
	size_t length;
	bool as_lit;      /* lit's directives take the whole line, the end of a comment too */
	unsigned foreign; /* keywords that count only with LULL-, being another tool's here */
	struct directive *directives;
	size_t count;
	unsigned present; /* the keywords found */
};

/* Replaces what an earlier scan found. Sets *line to the place of an error. */
int script_scan(struct script *script, unsigned *line, struct error *err);

void script_clear(struct script *script);

#endif
