/* The values of numeric variables, and the formats in which they appear in the input. */
#ifndef CHECK_NUMBER_H
#define CHECK_NUMBER_H

#include "base/buf.h"
#include "base/error.h"

#include <stdbool.h>

/* Wide enough for sums and differences of any 64-bit values, signed or not. */
typedef __int128 wide_int;

struct number_format {
	char conversion; /* u, d, x or X; 0 when none is known */
	bool prefixed;   /* with 0x */
	int precision;   /* the least number of digits */
};

/* Reads "%#.8x" and the like at *at. */
int number_format_parse(const char **at, struct number_format *format, struct error *err);
bool number_format_equal(struct number_format a, struct number_format b);
/* Appends the PCRE2 pattern for any number in the format. */
void number_format_add_regex(struct buf *out, struct number_format format);

/* Reads a number at *at with an optional minus. Radix 0 goes by its prefix: 0x, 0b, 0o or 0. */
int number_parse(const char **at, int radix, wide_int *value, struct error *err);
/* Reads text that the format's pattern matched. */
int number_read(const char *text, struct number_format format, wide_int *value, struct error *err);
/* Fails for a negative value in an unsigned format. */
int number_write(struct buf *out, wide_int value, struct number_format format, struct error *err);

#endif
