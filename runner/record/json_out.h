/* Writes JSON as it goes, in constant memory; Jansson spells the strings. The stream's error flag
 * tells of a failed write. */
#ifndef RECORD_JSON_OUT_H
#define RECORD_JSON_OUT_H

#include "base/buf.h"
#include "record/shape.h"

#include <stdio.h>

struct json_out {
	FILE *file;
	bool one_line; /* else each object in an array starts a line */
	bool in_html;  /* no "<" is written, so that the text can stand in a script element */

	bool needs_comma;
	size_t depth, check_count;
	struct buf scratch;
};

/* Each `key` is NULL for an item of an array or for the whole document. */
void json_out_open(struct json_out *out, const char *key, char bracket);
void json_out_close(struct json_out *out, char bracket);
/* NULL, and a number that is not finite, are written as null. */
void json_out_text(struct json_out *out, const char *key, const char *text);
void json_out_number(struct json_out *out, const char *key, double number);
/* A member whose key is a user's text. */
void json_out_named_number(struct json_out *out, const char *name, double number);
/* The same with a value that is JSON text already; null if it is not. */
void json_out_named_json(struct json_out *out, const char *name, const char *text);

/* The shape's fields from `first` on, as members of the open object. */
void json_out_fields(struct json_out *out, const struct shape *shape, size_t first,
		     const void *record);

/* Ends the document with a newline and frees the scratch space. Another document may follow. */
void json_out_end(struct json_out *out);

#endif
