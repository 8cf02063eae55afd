#include "judge/bracket.h"

#include "judge/loss.h"
#include "judge/sharing.h"
#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>

/* One round of one command: the step's own, or its baseline. */
struct side {
	const struct evidence *evidence;
	const struct series *series;
	struct sample *samples;
	bool baseline;
	enum clock_use clock_use;
	struct loss *losses; /* for each launch */
	struct blur *blur;
	double *scratch; /* room for every sample */
};

static bool in_side(const struct side *side, size_t launch)
{
	return evidence_covers(side->evidence, &side->evidence->launches[launch]) &&
	       side->evidence->launches[launch].baseline == side->baseline;
}

/* How much of a sure loss may be taken from a duration. A program with a deadline is made late by
 * its first wait and its last, at most. */
static double trusted_loss(const struct side *side, const struct launch *launch, double loss,
			   double switches)
{
	if (side->clock_use == CLOCK_USE_NONE || !isnan(launch->private_s))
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
		double lost = launch->paced ? launch->active_s - launch->together_s : loss.most;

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
		if (in_side(side, side->samples[i].launch) &&
		    isnan(side->evidence->launches[side->samples[i].launch].private_s))
			side->samples[i].high = fmax(side->samples[i].high, fastest);
}

/* On a shared core the running itself is slow, at worst by as much as the witness was. */
static void discount_shared_cores(const struct side *side)
{
	double speedup = sharing_speedup(side->evidence, side->baseline);

	for (size_t i = 0; i < side->series->count; i++) {
		struct sample *sample = &side->samples[i];
		const struct launch *launch = &side->evidence->launches[sample->launch];
		const struct region *region = &side->series->items[i].region;

		if (!in_side(side, sample->launch))
			continue;
		double core = sharing_core_speed(launch, speedup),
		       cache = sharing_cache_speed(launch);
		double undisturbed = launch->wall_s - side->losses[sample->launch].most;
		double running =
			region->threads ? region->cpu_s / sample->low : launch->cpu_s / undisturbed;

		if (side->series->kind == METRIC_EFFORT || !isnan(launch->private_s) ||
		    !(running < 1))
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
	loss_find(side->losses, side->evidence, side->baseline);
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
		.scratch = xcalloc(series->count, sizeof(double)),
	};

	for (int baseline = 0; baseline <= expectation->relative; baseline++) {
		side.baseline = baseline;
		side.clock_use =
			evidence->no_correction ? CLOCK_USE_UNKNOWN : evidence->clock_use[baseline];
		bracket_side(&side, expectation);
	}
	for (struct sample *sample = samples; sample < samples + series->count; sample++) {
		if (!evidence_covers(evidence, &evidence->launches[sample->launch]))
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
