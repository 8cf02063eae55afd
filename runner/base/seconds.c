#include "base/seconds.h"

#include "base/units.h"

#define YEAR_S (366 * 24 * 3600.0)

int seconds_parse(const char *text, double *out, struct error *err)
{
	struct quantity time;

	if (quantity_parse(text, &time, err) < 0)
		return -1;
	if ((time.dimension != DIMENSION_COUNT && time.dimension != DIMENSION_TIME) ||
	    time.value < 0 || time.value > YEAR_S)
		return error_set(err, "expected seconds, from 0 to a year, not '%s'", text);
	*out = time.value;
	return 0;
}
