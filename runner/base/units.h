/* Numbers with units. Values are kept in base units: seconds, bytes, cycles or a plain count. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/error.h"

#include <stdbool.h>

enum dimension {
	DIMENSION_COUNT, /* also any number written without a unit */
	DIMENSION_TIME,
	DIMENSION_BYTES,
	DIMENSION_CYCLES,
};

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

/* "count", "seconds", "bytes" or "cycles". */
const char *dimension_name(enum dimension dimension);

#endif
