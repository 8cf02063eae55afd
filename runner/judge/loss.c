#include "judge/loss.h"

#include "judge/constants.h"
#include "judge/stats.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

static double known(double value)
{
	return isnan(value) ? 0 : value;
}

/* Whether the launch's own evidence covers every wait of its tasks. */
static bool waits_are_known(const struct launch *launch)
{
	return !isnan(launch->private_s) || (!launch->several_tasks && !isnan(launch->delay_s));
}

double loss_of_launch(const struct launch *launch)
{
	double observer = known(launch->observer_delay_s), idle = launch->wall_s - launch->cpu_s;

	if (!isnan(launch->private_s))
		return fmax(launch->wall_s - launch->private_s, 0);
	/* The main thread may have waited for the others, but only while they ran. */
	if (!waits_are_known(launch) && launch->cpus == 1)
		observer += fmax(known(launch->delay_s - (launch->cpu_s - launch->main_cpu_s)), 0);
	if (!waits_are_known(launch))
		return fmax(fmin(observer, launch->cpus == 1 ? idle : launch->wall_s), 0);
	/* One that never slept waited whenever it did not run, even for the hypervisor. */
	return fmax(launch->voluntary_switches ? fmin(launch->delay_s + observer, idle) : idle, 0);
}

/* The kernel sometimes starts two threads of a team on one CPU while another is idle, launch after
 * launch. Only the first thread's waits are known. */
static double misplacement(const struct launch *launch)
{
	if (waits_are_known(launch) || launch->cpus == 1)
		return 0;
	return fmax(fmin(known(launch->delay_s) * UNSEEN_WAITS,
			 launch->wall_s * launch->cpus - launch->cpu_s),
		    0);
}

/* The time in which it may have waited for another program. */
static double outside_time(const struct launch *launch, const struct evidence *evidence)
{
	const struct traits *traits = &evidence->traits[launch->baseline];

	if (!isnan(launch->private_s))
		return known(launch->outside_s);
	if (!waits_are_known(launch) || evidence->no_correction ||
	    (traits->probed && !traits->waits_outside))
		return 0;
	return fmax(launch->wall_s - launch->cpu_s - loss_of_launch(launch), 0);
}

/* Time that the machine's totals show to have been taken, but that no launch's evidence places. */
static double unplaced(const struct evidence *evidence, bool baseline)
{
	double steal = 0, foreign = 0, cpus = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (!evidence_covers(evidence, i, baseline))
			continue;
		if (!isnan(launch->outside_s))
			steal += known(launch->steal_s) * launch->private_s / launch->wall_s;
		else if (launch->voluntary_switches > 0 && waits_are_known(launch))
			steal += known(launch->steal_s);
		if (!waits_are_known(launch)) {
			foreign += isnan(launch->foreign_s) ? launch->wall_s : launch->foreign_s;
			foreign += known(launch->throttled_s);
			cpus = launch->cpus;
		}
	}
	return steal + fmax(foreign + TICK_S * cpus, 0);
}

/* Takes the unplaced time from the slowest launches first, as those most likely to have lost it. */
void loss_find(struct loss *losses, const struct evidence *evidence, bool baseline)
{
	double *left = xcalloc(evidence->launch_count, sizeof(double));
	double load = loss_load(evidence);
	size_t count = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];
		struct loss *loss = &losses[i];

		if (!evidence_covers(evidence, i, baseline))
			continue;
		*loss = (struct loss){.least = loss_of_launch(launch),
				      .outside = outside_time(launch, evidence) * load,
				      .overhead = known(launch->tracing_s)};
		loss->most = fmin(loss->least + known(launch->active_s - launch->together_s) +
					  misplacement(launch) + loss->outside + loss->overhead,
				  launch->wall_s);
		left[count++] = launch->wall_s - loss->most;
	}
	stats_sort(left, count);
	double level = count ? stats_drain_level(left, count, unplaced(evidence, baseline)) : 0;

	free(left);
	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];
		/* On one CPU no program beats its CPU time. On more, spinning inflates that. */
		double fastest = launch->cpus == 1 || !launch->several_tasks ? launch->cpu_s : 0;

		if (evidence_covers(evidence, i, baseline))
			losses[i].most =
				fmax(losses[i].most, launch->wall_s - fmax(level, fastest));
	}
}

double loss_disturbance(const struct evidence *evidence)
{
	double wall = 0, lost = 0, foreign = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (launch->round != evidence->round)
			continue;
		wall += launch->wall_s;
		lost += loss_of_launch(launch) + misplacement(launch);
		if (!waits_are_known(launch))
			foreign += (known(launch->foreign_s) + known(launch->throttled_s)) /
				   launch->cpus;
	}
	return wall > 0 ? fmin((lost + fmax(foreign - TICK_S, 0)) / wall, 1) : 0;
}

/* Of the time that the round's CPUs offered, less `rounding_s` for each. */
static double part_taken(const struct evidence *evidence, size_t field, double rounding_s)
{
	double offered = 0, taken = -rounding_s;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (launch->round != evidence->round)
			continue;
		offered += launch->wall_s;
		taken += known(*(const double *)((const char *)launch + field)) / launch->cpus;
	}
	return taken > 0 ? fmin(taken / offered, 1) : 0;
}

double loss_load(const struct evidence *evidence)
{
	return part_taken(evidence, offsetof(struct launch, foreign_s), TICK_S);
}

double loss_steal(const struct evidence *evidence)
{
	return part_taken(evidence, offsetof(struct launch, steal_s), 0);
}
