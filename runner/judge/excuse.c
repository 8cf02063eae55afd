#include "judge/excuse.h"

#include "base/mem.h"
#include "base/units.h"
#include "judge/constants.h"

#include <math.h>

bool excuse_find(const struct disturbance *seen, bool may_correct, struct error *excuse)
{
	double notable_s = fmax(NOTABLE_DELAY_S, may_correct ? 0 : NOTABLE_PART * seen->wall_s);
	/* The machine's totals are coarse, and grow with the CPUs. */
	double coarse_s = (NOTABLE_PART * seen->window_s + TICK_S) * seen->cpus;
	bool hints_count = may_correct || seen->hidden_tasks;
	/* The kernel often starts two threads on one CPU. Waits on full CPUs are the test's own. */
	double hidden_s = fmin(seen->pressure_s, seen->window_s * seen->cpus - seen->own_cpu_s);
	const struct {
		const char *phrase;
		double seconds, least_s;
	} causes[] = {
		{"it waited for a CPU for", seen->delay_s, notable_s},
		{"its CPU quota held it back for", seen->throttled_s * hints_count, notable_s},
		{"the hypervisor held its CPUs for", seen->steal_s, may_correct ? 0 : coarse_s},
		{"other programs used its CPUs for", seen->foreign_s * hints_count, coarse_s},
		{"its threads or children may have waited for a CPU for",
		 hidden_s * seen->hidden_tasks * may_correct, notable_s},
		{"other work on its cores may have cost it",
		 seen->own_cpu_s * (1 - seen->core_speed) * may_correct, notable_s},
	};

	for (size_t i = 0; i < COUNT_OF(causes); i++) {
		if (causes[i].seconds > causes[i].least_s) {
			error_format(excuse, "%s %s", causes[i].phrase,
				     quantity_text(causes[i].seconds, DIMENSION_TIME).text);
			return true;
		}
	}
	return false;
}
