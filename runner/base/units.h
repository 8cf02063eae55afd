/* Numbers with units. Values are kept in base units: seconds, bytes, cycles, a plain count, or
 * bytes or a count for each second. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/error.h"

#include <stdbool.h>

enum dimension {
	DIMENSION_COUNT, /* also any number written without a unit */
	DIMENSION_TIME,
	DIMENSION_BYTES,
	DIMENSION_CYCLES,
	DIMENSION_BYTE_RATE, /* bytes a second */
	DIMENSION_RATE,      /* anything else a second */
};

/* Of a rate, more is better. */
static inline bool dimension_is_rate(enum dimension dimension)
{
	return dimension == DIMENSION_BYTE_RATE || dimension == DIMENSION_RATE;
}

struct quantity {
	double value;
	enum dimension dimension;
};

/* Text for display, returned by value: quantity_text(...).text */
struct quantity_text {
	char text[40];
};

/* Sets *unit to one of the named unit, in base units. The empty name is a count of 1. */
int unit_parse(const char *name, struct quantity *unit, struct error *err);

/* So many of a unit. */
struct quantity quantity_of(double number, struct quantity unit);

/* Reads text that is nothing but a finite decimal number and an optional unit: "1.5 ms". */
int quantity_parse(const char *text, struct quantity *out, struct error *err);

/* Four significant digits in the unit that suits them: "10.06 ms". Whole counts stay whole. */
struct quantity_text quantity_text(double value, enum dimension dimension);

/* "count", "seconds", "bytes", "cycles", "bytes/s" or "1/s". */
const char *dimension_name(enum dimension dimension);

#endif
