#include "judge/loss.h"

#include "judge/stats.h"
#include "judge/turns.h"

#include <math.h>
#include <stdlib.h>

/* How many times its first thread's wait a misplaced team is taken to have lost, at most. */
#define UNSEEN_WAITS 5

static double known(double value)
{
	return isnan(value) ? 0 : value;
}

static bool counts(const struct evidence *evidence, size_t launch, bool baseline)
{
	return evidence_covers(evidence, &evidence->launches[launch]) &&
	       evidence->launches[launch].baseline == baseline;
}

/* Whether the launch's own evidence covers every wait of its tasks. */
static bool waits_are_known(const struct launch *launch)
{
	if (launch->several_tasks)
		return launch->paced || !isnan(launch->asleep_s);
	return !isnan(launch->delay_s) || !isnan(launch->private_s);
}

static struct loss own_loss(const struct launch *launch, struct turn_worth worth)
{
	double wall = launch->wall_s, observer = known(launch->observer_delay_s), loss;

	if (!isnan(launch->private_s))
		return (struct loss){wall - launch->private_s,
				     wall - launch->private_s + launch->tracing_s};
	if (launch->paced)
		return (struct loss){fmax(wall - turns_longest_s(launch, worth), 0),
				     fmax(wall - launch->together_s, 0)};
	if (!waits_are_known(launch))
		return (struct loss){observer, observer};
	if (launch->several_tasks)
		loss = wall - launch->cpu_s - launch->asleep_s;
	else if (launch->voluntary_switches == 0)
		loss = wall - launch->cpu_s; /* it never slept, so this covers steal too */
	else
		loss = launch->delay_s + observer;
	loss = fmax(fmin(loss, wall - launch->cpu_s), 0);
	return (struct loss){loss, loss};
}

/* Time that the machine's totals show to have been taken, but that no launch's evidence places. */
static double unplaced_s(const struct evidence *evidence, bool baseline)
{
	double steal = 0, foreign = 0, cpus = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (!counts(evidence, i, baseline))
			continue;
		/* A team's turns run on while the hypervisor holds a CPU, and bear a share. */
		if (launch->paced)
			steal += known(launch->steal_s) * launch->active_s / launch->wall_s;
		else if (launch->voluntary_switches > 0 && !launch->several_tasks)
			steal += known(launch->steal_s);
		if (!waits_are_known(launch)) {
			foreign += isnan(launch->foreign_s) ? launch->wall_s : launch->foreign_s;
			foreign += known(launch->throttled_s);
			cpus = launch->cpus;
		}
	}
	return steal + fmax(foreign + TICK_S * cpus, 0);
}

/* The kernel sometimes starts two threads of a team on one CPU while another is idle, and can do so
 * launch after launch. Only the first thread's waits are known, and the other's may be several
 * times as long. Where no CPU was idle, a wait that every launch has is the program's own doing. */
static double misplacement_s(const struct evidence *evidence, const struct launch *launch)
{
	double least_s = launch->delay_s;

	if (waits_are_known(launch) || launch->cpus == 1 || isnan(least_s))
		return 0;
	for (size_t i = 0, seen = 0; i < evidence->launch_count && seen < 100; i++) {
		const struct launch *other = &evidence->launches[i];

		if (other->baseline == launch->baseline) {
			least_s = fmin(least_s, other->delay_s);
			seen++;
		}
	}
	double idle_s = launch->wall_s * launch->cpus - launch->cpu_s;
	double beside_idle_s = fmin(launch->delay_s * UNSEEN_WAITS, idle_s);

	return fmin(fmax((launch->delay_s - least_s) * launch->cpus, beside_idle_s),
		    launch->wall_s);
}

/* Takes the unplaced time from the slowest launches first, as those most likely to have lost it. */
void loss_find(struct loss *losses, const struct evidence *evidence, bool baseline)
{
	double *left_s = xcalloc(evidence->launch_count, sizeof(double));
	struct turn_worth worth = turns_find_worth(evidence, baseline);
	size_t count = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		if (!counts(evidence, i, baseline))
			continue;
		losses[i] = own_loss(&evidence->launches[i], worth);
		losses[i].most += misplacement_s(evidence, &evidence->launches[i]);
		left_s[count++] = evidence->launches[i].wall_s - losses[i].most;
	}
	stats_sort(left_s, count);
	double level = count ? stats_drain_level(left_s, count, unplaced_s(evidence, baseline)) : 0;

	free(left_s);
	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];
		/* On one CPU no program beats its CPU time. On more, spinning inflates that. */
		double floor = launch->cpus == 1 || !launch->several_tasks ? launch->cpu_s : 0;

		if (counts(evidence, i, baseline))
			losses[i].most = fmax(losses[i].most, launch->wall_s - fmax(level, floor));
	}
}

double loss_disturbance(const struct evidence *evidence)
{
	double wall = 0, lost = 0, foreign = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (!evidence_covers(evidence, launch))
			continue;
		wall += launch->wall_s;
		lost += own_loss(launch, (struct turn_worth){.most = 1}).most +
			misplacement_s(evidence, launch);
		if (!waits_are_known(launch))
			foreign += (known(launch->foreign_s) + known(launch->throttled_s)) /
				   launch->cpus;
	}
	return lost + foreign > 0 ? fmin(fmax(lost + fmax(foreign - TICK_S, 0), 0) / wall, 1) : 0;
}

double loss_steal(const struct evidence *evidence)
{
	double offered = 0, stolen = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (!evidence_covers(evidence, launch))
			continue;
		offered += launch->wall_s * launch->cpus;
		stolen += known(launch->steal_s);
	}
	return stolen > 0 ? fmin(stolen / offered, 1) : 0;
}
