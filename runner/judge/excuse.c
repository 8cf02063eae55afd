#include "judge/excuse.h"

#include "base/units.h"
#include "judge/series.h"

#include <math.h>

#define LEAST_DELAY_S 0.001

bool excuse_find(const struct disturbance *seen, struct error *excuse)
{
	double notable_s = fmax(LEAST_DELAY_S, DISTURBED_FRACTION * seen->wall_s);
	/* The machine's totals are coarse, and grow with the CPUs. */
	double coarse_s = (DISTURBED_FRACTION * seen->window_s + TICK_S) * seen->cpus;

	if (seen->delay_s > notable_s)
		error_format(excuse, "it waited %s for a CPU",
			     quantity_text(seen->delay_s, DIMENSION_TIME).text);
	else if (seen->hidden_tasks && seen->throttled_s > notable_s)
		error_format(excuse, "its CPU quota held it back for %s",
			     quantity_text(seen->throttled_s, DIMENSION_TIME).text);
	else if (seen->steal_s > coarse_s)
		error_format(excuse, "the hypervisor took %s from its CPUs",
			     quantity_text(seen->steal_s, DIMENSION_TIME).text);
	else if (seen->hidden_tasks && seen->foreign_s > coarse_s)
		error_format(excuse, "other programs used its CPUs for %s",
			     quantity_text(seen->foreign_s, DIMENSION_TIME).text);
	else
		return false;
	return true;
}
