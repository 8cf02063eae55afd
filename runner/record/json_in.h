/* Reads JSON as it comes, so that memory holds the records and never a tree of the whole file.
 * This walks objects and arrays; Jansson reads the strings that are not plain ASCII.
 * A function that fails returns -1 with `err` set, and leaves records fit to be cleared. */
#ifndef RECORD_JSON_IN_H
#define RECORD_JSON_IN_H

#include "base/error.h"
#include "record/shape.h"

#include <stdint.h>
#include <stdio.h>

struct json_in {
	FILE *file; /* or NULL, after json_in_take_text */
	struct error *err;
	size_t newlines; /* read so far */
	unsigned depth;
	char *at, *end; /* the unread part of the text or window */
	char window[4096];
};

/* Starts to read `text` instead of a file. Reading overwrites parts of it. */
void json_in_take_text(struct json_in *in, char *text, size_t length);

/* Reads one value. `key` is NULL for an item of an array. */
typedef int json_visitor(struct json_in *in, const char *key, void *context);

int json_in_object(struct json_in *in, json_visitor *visit, void *context);
int json_in_array(struct json_in *in, json_visitor *visit, void *context);
json_visitor json_in_skip;
/* null gives NAN. */
int json_in_number(struct json_in *in, double *out);
bool json_in_at_number(struct json_in *in);
/* Passes over the byte order mark that an editor may have put first. */
void json_in_skip_mark(struct json_in *in);
/* Refuses anything but white space. */
int json_in_end(struct json_in *in);

/* A zeroed record that is being read, perhaps from several objects. */
struct json_record {
	const struct shape *shape;
	void *record;
	uint64_t seen;
};

/* Reads a member into the struct json_record in `context`. An unknown key is skipped. */
json_visitor json_in_member;
/* Refuses a record that lacks a required field, and marks other missing numbers as absent. */
int json_in_complete(struct json_in *in, const struct json_record *record);

#endif
