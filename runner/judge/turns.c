#include "judge/turns.h"

#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>

enum {
	TELLING_LAUNCHES = 8
};

/* The time in which some threads ran and others waited. No team beats its CPU time over CPUs. */
static double partial_s(const struct launch *launch)
{
	return fmax(launch->active_s, launch->cpu_s / launch->cpus) - launch->together_s;
}

/* With truth = together + worth x partial, 1 / together is a line over partial / together, whose
 * slope is `worth` times its intercept. That share of a launch does not grow with its length, so a
 * program whose length varies only widens the interval. */
struct turn_worth turns_find_worth(const struct evidence *evidence, bool baseline)
{
	double *shares = xcalloc(evidence->launch_count, sizeof(double));
	double *speeds = xcalloc(evidence->launch_count, sizeof(double));
	struct turn_worth worth = {.most = 1, .usual_s = INFINITY};
	size_t count = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (launch->baseline != baseline || !launch->paced || !(launch->together_s > 0) ||
		    launch->round > evidence->round)
			continue;
		worth.usual_s = fmin(worth.usual_s, fmax(partial_s(launch), 0));
		shares[count] = partial_s(launch) / launch->together_s;
		speeds[count++] = 1 / launch->together_s;
	}
	if (count >= TELLING_LAUNCHES) {
		double slope = fmax(stats_steepest_slope(shares, speeds, count), 0);
		double intercept = stats_mean(speeds, count) - slope * stats_mean(shares, count);

		if (slope < intercept)
			worth.most = slope / intercept;
	}
	free(shares);
	free(speeds);
	return worth;
}

double turns_longest_s(const struct launch *launch, struct turn_worth worth)
{
	double by_chance_s =
		launch->together_s > 0 ? fmax(partial_s(launch) - worth.usual_s, 0) : 0;

	return launch->together_s + partial_s(launch) - (1 - worth.most) * by_chance_s;
}
