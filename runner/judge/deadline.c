#include "judge/deadline.h"

#include "judge/constants.h"
#include "judge/loss.h"
#include "judge/stats.h"

#include <stdlib.h>

static double asleep_s(const struct launch *launch)
{
	return launch->wall_s - launch->cpu_s - loss_of_launch(launch);
}

struct usual_times deadline_usual_times(const struct launch *launches, size_t count, bool baseline)
{
	struct usual_times usual = {INFINITY, .asleep_s = INFINITY, .is_always_preempted = true};
	double *cpu_s = xcalloc(count, sizeof(double));
	size_t own = 0;

	for (const struct launch *launch = launches; launch < launches + count; launch++) {
		if (launch->baseline != baseline)
			continue;
		usual.wall_s = fmin(usual.wall_s, launch->wall_s);
		usual.asleep_s = fmin(usual.asleep_s, asleep_s(launch));
		usual.is_always_preempted &= launch->involuntary_switches > 0;
		cpu_s[own++] = launch->cpu_s * fmin(launch->core_share, 1);
	}
	stats_sort(cpu_s, own);
	usual.cpu_s = own ? cpu_s[0] : INFINITY;
	usual.median_cpu_s = own ? stats_median(cpu_s, own) : INFINITY;
	free(cpu_s);
	return usual;
}

enum deadline deadline_find(const struct usual_times *usual, const struct launch *stopped,
			    double stopped_s, unsigned stops, unsigned planned)
{
	double lost_sleep_s = usual->asleep_s - fmax(asleep_s(stopped) - stopped_s, 0);
	/* One that reads the time unseen may have been cut short in a plain launch too. */
	double cpu_s = planned ? usual->median_cpu_s : usual->cpu_s;

	if (stopped->cpu_s < STALLED_PART * cpu_s - START_SPREAD_S)
		return DEADLINE_SPINS;
	if (lost_sleep_s > (1 - STALLED_PART) * (usual->cpu_s + usual->asleep_s) + NOTABLE_DELAY_S)
		return DEADLINE_POSSIBLE;
	bool is_brief = cpu_s <= STALLED_LEAST_CPU_S && !usual->is_always_preempted;

	return 2 * stops < planned && !is_brief ? DEADLINE_POSSIBLE : DEADLINE_NONE;
}
