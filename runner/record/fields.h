/* The stored form of results: the one place that lists their fields. A member that is added to
 * result.h or judge/finding.h needs a row in fields.c and a line in docs/json.md. Keys are a
 * released interface: none is renamed or given a new meaning. */
#ifndef RECORD_FIELDS_H
#define RECORD_FIELDS_H

#include "record/result.h"
#include "record/shape.h"

/* Rises only when an older release would misread a file; a new key does not need it. */
enum {
	RESULT_VERSION = 1
};

extern const struct shape result_shape, host_shape;
/* A run without its results. */
extern const struct shape run_shape;

/* A result's first fields are lit's, which stand outside the `lull` object in JSON. */
enum {
	LIT_FIELD_COUNT = 4
};

/* An enum's stored names; NULL past the last. */
const char *stored_code(unsigned code);
const char *stored_dimension(unsigned dimension);
const char *stored_fate(unsigned fate);

#endif
