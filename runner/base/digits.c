#include "base/digits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
	USUAL_DIGITS = 4,
	MOST_DIGITS = 12, /* more would only show rounding error */
};

struct quantity_text digits_text(double value, enum dimension dimension, int digits)
{
	struct quantity_text usual = quantity_text(value == 0 ? 0 : value, dimension), out;
	const char *name = usual.text + strcspn(usual.text, " ");
	struct quantity unit;

	if (digits <= USUAL_DIGITS || unit_parse(name + !!*name, &unit, &(struct error){0}) < 0 ||
	    !(fabs(value / unit.value) < pow(10, digits)))
		return usual;
	snprintf(out.text, sizeof(out.text), "%.*g%s", digits, value / unit.value, name);
	return out;
}

/* The value that a reader takes from the text. */
static double as_read(double value, enum dimension dimension, int digits)
{
	struct quantity read;

	if (quantity_parse(digits_text(value, dimension, digits).text, &read, &(struct error){0}))
		return value;
	return read.value;
}

int digits_between(double value, double other, enum dimension dimension)
{
	if (!(fabs(value - other) < 0.01 * fabs(other)))
		return USUAL_DIGITS;
	for (int digits = USUAL_DIGITS; digits <= MOST_DIGITS; digits++)
		if (as_read(value, dimension, digits) != as_read(other, dimension, digits))
			return digits;
	return USUAL_DIGITS;
}

struct quantity_text digits_beside(double value, double other, enum dimension dimension)
{
	return digits_text(value, dimension, digits_between(value, other, dimension));
}

struct quantity_text digits_percent(double fraction)
{
	double percent = 100 * fabs(fraction);
	struct quantity_text out;

	snprintf(out.text, sizeof(out.text),
		 percent == 0 || (percent >= 0.1 && percent < 1e15) ? "%.1f%%" : "%.1g%%", percent);
	return out;
}

struct quantity_text digits_change(double fraction)
{
	struct quantity_text out = {"0.0%"};

	if (fabs(fraction) >= 0.0005)
		snprintf(out.text, sizeof(out.text), fabs(fraction) < 1e13 ? "%+.1f%%" : "%+.1g%%",
			 100 * fraction);
	return out;
}
