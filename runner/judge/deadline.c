#include "judge/deadline.h"

#include "judge/constants.h"
#include "judge/loss.h"

static double asleep_s(const struct launch *launch)
{
	return launch->wall_s - launch->cpu_s - loss_of_launch(launch);
}

struct usual_times deadline_usual_times(const struct launch *launches, size_t count, bool baseline)
{
	struct usual_times usual = {INFINITY, INFINITY, INFINITY};

	for (const struct launch *launch = launches; launch < launches + count; launch++) {
		if (launch->baseline != baseline)
			continue;
		usual.wall_s = fmin(usual.wall_s, launch->wall_s);
		usual.cpu_s = fmin(usual.cpu_s, launch->cpu_s * fmin(launch->core_share, 1));
		usual.asleep_s = fmin(usual.asleep_s, asleep_s(launch));
	}
	return usual;
}

enum deadline deadline_find(const struct usual_times *usual, const struct launch *stopped,
			    double stopped_s, unsigned stops, unsigned planned)
{
	double lost_sleep_s = usual->asleep_s - fmax(asleep_s(stopped) - stopped_s, 0);

	if (stopped->cpu_s < STALLED_PART * usual->cpu_s - START_SPREAD_S)
		return DEADLINE_SPINS;
	if (lost_sleep_s > (1 - STALLED_PART) * (usual->cpu_s + usual->asleep_s) + NOTABLE_DELAY_S)
		return DEADLINE_POSSIBLE;
	return 2 * stops < planned && usual->cpu_s > STALLED_LEAST_CPU_S ? DEADLINE_POSSIBLE
									 : DEADLINE_NONE;
}
