#include "judge/bracket.h"

#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>

/* Witness readings above these are taken as a core and a cache that nobody shares. */
#define OWN_CORE_PART 0.8
#define OWN_CACHE_SHARE 0.75

#define TELLING_CORE_PART 0.5

enum {
	TELLING_LAUNCHES = 3
};

/* The wall time that a launch lost to others, at least and at most. */
struct loss {
	double least, most;
};

/* One round of one command: the step's own, or its baseline. */
struct side {
	const struct evidence *evidence;
	const struct series *series;
	struct sample *samples;
	bool baseline;
	enum clock_use clock_use;
	struct loss *losses; /* for each launch */
	struct blur *blur;
	double *scratch; /* room for every sample or launch */
};

static double known(double value)
{
	return isnan(value) ? 0 : value;
}

static double clamp(double value, double low, double high)
{
	return fmin(fmax(value, low), high);
}

static bool in_side(const struct side *side, size_t launch)
{
	return side->evidence->launches[launch].round == side->evidence->round &&
	       side->evidence->launches[launch].baseline == side->baseline;
}

bool launch_had_own_cores(const struct launch *launch)
{
	return !(launch->own_cores < OWN_CORE_PART) && !(launch->cache_share < OWN_CACHE_SHARE);
}

/* Whether the launch's own evidence covers every wait of its tasks. */
static bool waits_are_known(const struct launch *launch)
{
	if (launch->several_tasks)
		return launch->paced || !isnan(launch->asleep_s);
	return !isnan(launch->delay_s);
}

static struct loss own_loss(const struct launch *launch)
{
	double wall = launch->wall_s, observer = known(launch->observer_delay_s), loss;

	if (launch->paced)
		return (struct loss){fmax(wall - launch->active_s, 0),
				     fmax(wall - launch->together_s, 0)};
	if (!waits_are_known(launch))
		return (struct loss){observer, observer};
	if (launch->several_tasks)
		loss = wall - launch->cpu_s - launch->asleep_s;
	else if (launch->voluntary_switches == 0)
		loss = wall - launch->cpu_s; /* it never slept, so this covers steal too */
	else
		loss = launch->delay_s + observer;
	loss = clamp(loss, 0, fmax(wall - launch->cpu_s, 0));
	return (struct loss){loss, loss};
}

/* Time that the machine's totals show to have been taken, but that no launch's evidence places. */
static double unplaced_s(const struct side *side)
{
	double steal = 0, foreign = 0, cpus = 0;

	for (size_t i = 0; i < side->evidence->launch_count; i++) {
		const struct launch *launch = &side->evidence->launches[i];

		if (!in_side(side, i))
			continue;
		if (launch->voluntary_switches > 0 && !launch->several_tasks)
			steal += known(launch->steal_s);
		if (!waits_are_known(launch)) {
			foreign += isnan(launch->foreign_s) ? launch->wall_s : launch->foreign_s;
			foreign += known(launch->throttled_s);
			cpus = launch->cpus;
		}
	}
	return steal + fmax(foreign + TICK_S * cpus, 0);
}

/* The kernel sometimes starts two threads of a team on one CPU while another is idle. A wait that
 * every launch has is the program's own doing; the rest is luck, and each thread may have had it.
 */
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
	return fmin((launch->delay_s - least_s) * launch->cpus, launch->wall_s);
}

/* Takes the unplaced time from the slowest launches first, as those most likely to have lost it. */
static void find_losses(struct side *side)
{
	const struct evidence *evidence = side->evidence;
	size_t count = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		if (!in_side(side, i))
			continue;
		side->losses[i] = own_loss(&evidence->launches[i]);
		side->losses[i].most += misplacement_s(evidence, &evidence->launches[i]);
		side->scratch[count++] = evidence->launches[i].wall_s - side->losses[i].most;
	}
	if (!count)
		return;
	stats_sort(side->scratch, count);
	double level = stats_drain_level(side->scratch, count, unplaced_s(side));

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];
		/* On one CPU no program beats its CPU time. On more, spinning inflates that. */
		double floor = launch->cpus == 1 || !launch->several_tasks ? launch->cpu_s : 0;

		if (in_side(side, i))
			side->losses[i].most =
				fmax(side->losses[i].most, launch->wall_s - fmax(level, floor));
	}
}

/* How much of a sure loss may be taken from a duration. A program with a deadline is made late by
 * its first wait and its last, at most. */
static double trusted_loss(const struct side *side, const struct launch *launch, double loss,
			   double switches)
{
	if (side->clock_use == CLOCK_USE_NONE)
		return loss;
	if (side->clock_use == CLOCK_USE_UNKNOWN || launch->paced)
		return 0;
	return loss * fmin(2 / (switches + 1), 1);
}

static double switches_of(const struct launch *launch)
{
	return launch->voluntary_switches + launch->involuntary_switches;
}

static void bracket_region(const struct side *side, const struct launch *launch,
			   const struct region *region, struct sample *sample)
{
	double wall = sample->value, busy = fmin(region->cpu_s, wall);

	if (region->threads > 1) {
		/* Threads that crowd each other wait too; only what the launch lost is foreign. */
		double lost = fmin(region->delay_s, side->losses[sample->launch].most);

		sample->low = fmax(wall - lost, launch->cpus == 1 ? busy : 0);
		return;
	}
	double lost = region->voluntary_switches ? fmin(region->delay_s, wall - busy) : wall - busy;

	sample->low = wall - lost;
	/* A child on the same CPU may have caused the wait. */
	if (!launch->several_tasks)
		sample->high -=
			trusted_loss(side, launch, lost,
				     region->voluntary_switches + region->involuntary_switches);
}

/* Durations without evidence of their own share their launch's loss, the longest first. Not all of
 * it can have fallen on them: a short region, or a time for one of many passes, shrinks at most by
 * the square of the part of the launch that was left. */
static void bracket_durations(const struct side *side, size_t first, size_t end)
{
	size_t index = side->samples[first].launch;
	const struct launch *launch = &side->evidence->launches[index];
	double lost = side->losses[index].most, left = 1 - lost / launch->wall_s;

	for (size_t i = first; i < end; i++)
		side->scratch[i - first] = side->samples[i].value;
	stats_sort(side->scratch, end - first);
	double level = fmax(stats_drain_level(side->scratch, end - first, lost),
			    stats_percentile(side->scratch, end - first, 50) * left * left);

	for (size_t i = first; i < end; i++) {
		const struct region *region = &side->series->items[i].region;
		struct sample *sample = &side->samples[i];

		/* A region that waited for a child has not seen the child's waits. */
		if (region->threads && !isnan(region->delay_s) &&
		    !(region->threads == 1 && region->voluntary_switches && launch->several_tasks))
			bracket_region(side, launch, region, sample);
		else if (sample->value <= launch->wall_s) /* else it was not timed in this launch */
			sample->low = fmin(sample->value, level);
	}
}

static void bracket_effort(const struct side *side, struct sample *sample)
{
	const struct launch *launch = &side->evidence->launches[sample->launch];
	struct loss loss = side->losses[sample->launch];
	double cpu = fmax(launch->cpu_s, 1e-6);

	/* While one thread waits for a CPU, each of the others may be spinning for it. */
	if (launch->several_tasks && launch->cpus > 1) {
		double lost = launch->paced ? loss.most - loss.least : loss.most;

		sample->low *= fmax(1 - lost * (launch->cpus - 1) / cpu, 0);
	}
	/* A program that spins until a deadline does less when it is kept waiting. */
	if (side->clock_use != CLOCK_USE_NONE && loss.least > DISTURBED_FRACTION * cpu &&
	    launch->involuntary_switches > 0)
		sample->high *= 1 + loss.least / cpu;
}

static void bracket_launch(const struct side *side, size_t first, size_t end)
{
	const struct launch *launch = &side->evidence->launches[side->samples[first].launch];
	struct loss loss = side->losses[side->samples[first].launch];

	if (side->series->kind == METRIC_DURATION)
		bracket_durations(side, first, end);
	for (struct sample *sample = side->samples + first; sample < side->samples + end;
	     sample++) {
		if (side->series->kind == METRIC_WALL) {
			sample->low -= loss.most;
			sample->high -= trusted_loss(side, launch, loss.least, switches_of(launch));
		} else if (side->series->kind == METRIC_EFFORT) {
			bracket_effort(side, sample);
		} else if (side->series->kind == METRIC_SWITCHES && loss.most > 0) {
			sample->low = fmax(sample->value - launch->involuntary_switches, 0);
		}
	}
}

/* No deadline is nearer than the fastest run that was seen. */
static void respect_deadline(const struct side *side)
{
	double fastest = INFINITY;

	for (size_t i = 0; i < side->series->count; i++)
		if (side->evidence->launches[side->samples[i].launch].baseline == side->baseline)
			fastest = fmin(fastest, side->samples[i].value);
	for (size_t i = 0; i < side->series->count; i++)
		if (in_side(side, side->samples[i].launch))
			side->samples[i].high = fmax(side->samples[i].high, fastest);
}

static double running_s(const struct launch *launch)
{
	if (launch->paced)
		return launch->together_s;
	return launch->cpu_s / (launch->several_tasks ? launch->cpus : 1);
}

/* Launches whose running time means the same thing: a team's is inflated by spinning unless paced.
 */
static bool is_comparable(const struct side *side, const struct launch *launch)
{
	const struct evidence *evidence = side->evidence;

	return launch->baseline == side->baseline && launch->watched &&
	       launch->paced == evidence->launches[evidence->launch_count - 1].paced;
}

/* The part of its running time that this program would need on cores of its own. Many programs are
 * hardly slowed by a sibling, and a few launches that had their cores for half of the time show it.
 * Returns 0 without those. */
static double observed_speedup(const struct side *side)
{
	const struct launch *first = side->evidence->launches;
	const struct launch *end = first + side->evidence->launch_count;
	size_t shared = 0, telling = 0;
	double shared_part = 0;

	for (const struct launch *launch = first; launch < end; launch++) {
		if (launch->baseline != side->baseline || launch->paced != end[-1].paced ||
		    !(launch->own_cores < TELLING_CORE_PART))
			continue;
		side->scratch[shared++] = running_s(launch);
		shared_part += launch->own_cores;
	}
	if (!shared)
		return 0;
	stats_sort(side->scratch, shared);
	double usual_s = stats_median(side->scratch, shared);

	shared_part /= (double)shared;
	for (const struct launch *launch = first; launch < end; launch++)
		if (is_comparable(side, launch) && launch->own_cores >= TELLING_CORE_PART &&
		    !(launch->cache_share < OWN_CACHE_SHARE))
			side->scratch[telling++] = 1 - (1 - running_s(launch) / usual_s) *
							       (1 - shared_part) /
							       (launch->own_cores - shared_part);
	if (telling < TELLING_LAUNCHES)
		return 0;
	stats_sort(side->scratch, telling);
	return clamp(stats_percentile(side->scratch, telling, 25), 0, 1);
}

/* On a shared core the running itself is slow, at worst by as much as the witness was. */
static void discount_shared_cores(const struct side *side)
{
	double speedup = observed_speedup(side);

	for (size_t i = 0; i < side->series->count; i++) {
		struct sample *sample = &side->samples[i];
		const struct launch *launch = &side->evidence->launches[sample->launch];
		const struct region *region = &side->series->items[i].region;

		if (!in_side(side, sample->launch) || launch_had_own_cores(launch))
			continue;
		double core =
			launch->own_cores < OWN_CORE_PART ? fmax(launch->core_share, speedup) : 1;
		double cache = launch->cache_share < OWN_CACHE_SHARE ? launch->cache_share : 1;
		double undisturbed = launch->wall_s - side->losses[sample->launch].most;
		double running =
			region->threads ? region->cpu_s / sample->low : launch->cpu_s / undisturbed;

		if (side->series->kind == METRIC_EFFORT || !(running < 1))
			running = 1;
		if (side->series->kind == METRIC_DURATION && sample->value > launch->wall_s)
			continue;
		double cut = sample->low * running * (1 - fmin(core, cache));

		*(core < cache ? &side->blur->cores : &side->blur->memory) += cut;
		sample->low -= cut;
	}
}

/* Values that every launch reports alike, to the last digit, owe nothing to noise. */
static bool never_varies(const struct side *side)
{
	double first_sum = NAN, sum = 0;
	size_t launches = 0;

	for (size_t i = 0; i < side->series->count; i++) {
		const struct sample *sample = &side->samples[i];

		if (!in_side(side, sample->launch))
			continue;
		sum += sample->value;
		if (i + 1 < side->series->count && sample[1].launch == sample->launch)
			continue;
		if (launches++ && sum != first_sum)
			return false;
		first_sum = sum;
		sum = 0;
	}
	return launches > 1;
}

static void bracket_side(struct side *side, const struct expectation *expectation)
{
	const struct series *series = side->series;
	bool elapsed = series->kind == METRIC_WALL || series->kind == METRIC_DURATION;

	if (series->kind != METRIC_WALL && never_varies(side))
		return;
	find_losses(side);
	for (size_t first = 0, end = 0; first < series->count; first = end) {
		while (end < series->count &&
		       series->items[end].launch == series->items[first].launch)
			end++;
		if (in_side(side, series->items[first].launch))
			bracket_launch(side, first, end);
	}
	if (elapsed && side->clock_use == CLOCK_USE_DEADLINE)
		respect_deadline(side);
	/* Interleaved with its baseline, a command shares its cores just as much. */
	if (!expectation->relative &&
	    (elapsed || (series->kind == METRIC_EFFORT && series->dimension != DIMENSION_COUNT)))
		discount_shared_cores(side);
}

struct blur bracket_samples(struct sample *samples, const struct series *series,
			    const struct evidence *evidence, const struct expectation *expectation)
{
	struct blur blur = {0};
	struct side side = {
		.blur = &blur,
		.evidence = evidence,
		.series = series,
		.samples = samples,
		.losses = xcalloc(evidence->launch_count, sizeof(struct loss)),
		.scratch = xcalloc(series->count + evidence->launch_count, sizeof(double)),
	};

	for (int baseline = 0; baseline <= expectation->relative; baseline++) {
		side.baseline = baseline;
		side.clock_use =
			evidence->no_correction ? CLOCK_USE_UNKNOWN : evidence->clock_use[baseline];
		bracket_side(&side, expectation);
	}
	for (struct sample *sample = samples; sample < samples + series->count; sample++) {
		if (evidence->launches[sample->launch].round != evidence->round)
			continue;
		sample->low = fmin(sample->low, sample->high);
		blur.waits += sample->high - sample->low;
		blur.total += fabs(sample->high);
		sample->disturbed =
			sample->value - sample->low > DISTURBED_FRACTION * fabs(sample->value);
	}
	free(side.losses);
	free(side.scratch);
	blur.waits -= blur.cores + blur.memory;
	return blur;
}

double bracket_disturbance(const struct evidence *evidence)
{
	double wall = 0, lost = 0, foreign = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (launch->round != evidence->round)
			continue;
		wall += launch->wall_s;
		lost += own_loss(launch).most + misplacement_s(evidence, launch);
		if (!waits_are_known(launch))
			foreign += (known(launch->foreign_s) + known(launch->throttled_s)) /
				   launch->cpus;
	}
	return wall > 0 ? clamp((lost + fmax(foreign - TICK_S, 0)) / wall, 0, 1) : 0;
}
