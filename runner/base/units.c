#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct unit {
	const char *name;
	struct quantity size;
	bool displayed; /* those of one dimension are in rising order */
} units[] = {
	{"", {1, DIMENSION_COUNT}, true},
	{"ps", {1e-12, DIMENSION_TIME}, false},
	{"ns", {1e-9, DIMENSION_TIME}, true},
	{"us", {1e-6, DIMENSION_TIME}, true},
	{"\u00b5s", {1e-6, DIMENSION_TIME}, false}, /* the micro sign */
	{"\u03bcs", {1e-6, DIMENSION_TIME}, false}, /* the Greek letter */
	{"\xb5s", {1e-6, DIMENSION_TIME}, false},   /* the micro sign in Latin-1 */
	{"ms", {1e-3, DIMENSION_TIME}, true},
	{"s", {1, DIMENSION_TIME}, true},
	{"min", {60, DIMENSION_TIME}, false},
	{"nsec", {1e-9, DIMENSION_TIME}, false},
	{"nanosecond", {1e-9, DIMENSION_TIME}, false},
	{"nanoseconds", {1e-9, DIMENSION_TIME}, false},
	{"usec", {1e-6, DIMENSION_TIME}, false},
	{"microsecond", {1e-6, DIMENSION_TIME}, false},
	{"microseconds", {1e-6, DIMENSION_TIME}, false},
	{"msec", {1e-3, DIMENSION_TIME}, false},
	{"millisecond", {1e-3, DIMENSION_TIME}, false},
	{"milliseconds", {1e-3, DIMENSION_TIME}, false},
	{"sec", {1, DIMENSION_TIME}, false},
	{"second", {1, DIMENSION_TIME}, false},
	{"seconds", {1, DIMENSION_TIME}, false},
	{"secs", {1, DIMENSION_TIME}, false},
	{"B", {1, DIMENSION_BYTES}, true},
	{"bytes", {1, DIMENSION_BYTES}, false},
	{"kB", {1e3, DIMENSION_BYTES}, false},
	{"MB", {1e6, DIMENSION_BYTES}, false},
	{"GB", {1e9, DIMENSION_BYTES}, false},
	{"KiB", {0x1p10, DIMENSION_BYTES}, true},
	{"MiB", {0x1p20, DIMENSION_BYTES}, true},
	{"GiB", {0x1p30, DIMENSION_BYTES}, true},
	{"cycles", {1, DIMENSION_CYCLES}, true},
	{"cycle", {1, DIMENSION_CYCLES}, false},
	{"B/s", {1, DIMENSION_BYTE_RATE}, true},
	{"bytes/s", {1, DIMENSION_BYTE_RATE}, false},
	{"kB/s", {1e3, DIMENSION_BYTE_RATE}, true},
	{"MB/s", {1e6, DIMENSION_BYTE_RATE}, true},
	{"GB/s", {1e9, DIMENSION_BYTE_RATE}, true},
	{"KiB/s", {0x1p10, DIMENSION_BYTE_RATE}, false},
	{"MiB/s", {0x1p20, DIMENSION_BYTE_RATE}, false},
	{"GiB/s", {0x1p30, DIMENSION_BYTE_RATE}, false},
	{"/s", {1, DIMENSION_RATE}, true},
	{"k/s", {1e3, DIMENSION_RATE}, true},
	{"M/s", {1e6, DIMENSION_RATE}, true},
	{"G/s", {1e9, DIMENSION_RATE}, true},
	{"items/s", {1, DIMENSION_RATE}, false},
	{"ops/s", {1, DIMENSION_RATE}, false},
	{"req/s", {1, DIMENSION_RATE}, false},
};

int unit_parse(const char *name, struct quantity *unit, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (strcasecmp(name, units[i].name) == 0) {
			*unit = units[i].size;
			return 0;
		}
	}
	return error_set(
		err,
		"unknown unit '%.40s'; use ns, us, ms, s, cycles, B, KiB, MiB, GiB, MB/s or /s",
		name);
}

struct quantity quantity_of(double number, struct quantity unit)
{
	/* Dividing by the exact reciprocal makes 10ms and 10000us the same double. */
	unit.value = unit.value < 1 ? number / round(1 / unit.value) : number * unit.value;
	return unit;
}

int quantity_parse(const char *text, struct quantity *out, struct error *err)
{
	char *end;

	text = text_skip_space(text);
	double number = strtod(text, &end);

	/* strtod also reads hexadecimal, "inf" and "nan". */
	if (end == text || strspn(text, "+-.0123456789eE") < (size_t)(end - text))
		return error_set(err, "'%.40s' is not a number", text);
	if (*end == ',' && isdigit((unsigned char)end[1]))
		return error_set(err,
				 "'%.40s' has a comma; write a decimal point, and no thousands "
				 "separator",
				 text);

	char *name = text_trimmed(end, strlen(end));
	int rc = unit_parse(name, out, err);

	free(name);
	if (rc < 0)
		return -1;
	*out = quantity_of(number, *out);
	if (!(fabs(out->value) < 1e30))
		return error_set(err, "'%.40s' is too large", text);
	return 0;
}

struct quantity_text quantity_text(double value, enum dimension dimension)
{
	const struct unit *unit = NULL;
	struct quantity_text out;

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (units[i].displayed && units[i].size.dimension == dimension &&
		    (!unit || fabs(value) >= units[i].size.value * 0.99995))
			unit = &units[i];
	if (!unit)
		unit = &units[0];

	double scaled = value / unit->size.value;
	bool whole = fabs(scaled) >= 1000 && fabs(scaled) < 1e18;

	snprintf(out.text, sizeof(out.text), whole ? "%.0f%s%s" : "%.4g%s%s", scaled,
		 unit->name[0] ? " " : "", unit->name);
	return out;
}

const char *dimension_name(enum dimension dimension)
{
	static const char *const names[] = {"count",  "seconds", "bytes",
					    "cycles", "bytes/s", "1/s"};

	return names[dimension];
}
