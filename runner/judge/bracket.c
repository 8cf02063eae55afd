#include "judge/bracket.h"

#include "judge/constants.h"
#include "judge/loss.h"
#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>

/* One round of one command: the step's own, or its baseline. */
struct side {
	const struct evidence *evidence;
	const struct series *series;
	const struct expectation *expectation;
	bool baseline;
	struct traits traits;
	double fastest;   /* of its samples in any round */
	double best;      /* the least mean of a launch, once its waits are taken out */
	double cold_part; /* the most of its CPU time that its own spread lets cold caches explain
			   */
};

/* One launch of it. */
struct run {
	const struct launch *launch;
	struct loss loss;
	bool corrected; /* what it read came from the corrected clock */
	double lost;    /* the most that the times it read can have gained */
	double left;    /* the least part of such a time that was its own */
	double level;   /* its reported times shrink to this at most */
};

struct range {
	double low, likely, high;
};

/* How much of a sure loss may be taken from a duration. A program with a deadline is made late by
 * its first wait and its last, and no deadline is nearer than the fastest run that was seen. */
static double trusted(const struct side *side, double value, double loss, double switches)
{
	if (!side->traits.stalled)
		return 0;
	if (!side->traits.may_have_deadline)
		return loss;
	return fmin(loss * fmin(2 / (switches + 1), 1), value - side->fastest);
}

/* Whether the best estimate leaves out the waits. It decides a result that stays in doubt. */
static bool may_subtract(const struct side *side)
{
	return !side->evidence->no_correction && !side->traits.may_have_deadline;
}

static struct range bracket_wall(const struct side *side, const struct run *run, double value)
{
	const struct launch *launch = run->launch;
	double low = value - run->loss.most, sure = value - run->loss.least;

	if (run->corrected)
		return (struct range){low, (low + run->loss.outside + sure) / 2, sure};
	double high = value - trusted(side, value, run->loss.least,
				      launch->voluntary_switches + launch->involuntary_switches);

	return (struct range){low, may_subtract(side) ? sure : high, high};
}

static struct range bracket_region(const struct side *side, const struct run *run, double value,
				   const struct region *region)
{
	double busy = fmin(region->cpu_s, value);

	/* Threads that crowd each other wait too; only what the launch lost is foreign. */
	if (region->threads > 1)
		return (struct range){fmax(value - fmin(region->delay_s, run->loss.most),
					   run->launch->cpus == 1 ? busy : 0),
				      value, value};
	double lost =
		region->voluntary_switches ? fmin(region->delay_s, value - busy) : value - busy;
	double switches = region->voluntary_switches + region->involuntary_switches;
	double asleep = value - busy - lost;
	double outside = fmin(asleep, run->loss.outside);

	/* A child on the same CPU may have caused the wait. */
	if (run->launch->several_tasks)
		return (struct range){value - lost, value, value};
	double high = value - trusted(side, value, lost, switches);

	return (struct range){value - lost - outside, may_subtract(side) ? value - lost : high,
			      high};
}

static struct range bracket_duration(const struct side *side, const struct run *run,
				     const struct observation *item)
{
	const struct region *region = &item->region;

	/* A region that waited for a child has not seen the child's waits. */
	if (!run->corrected && region->threads && !isnan(region->delay_s) &&
	    !(region->threads == 1 && region->voluntary_switches && run->launch->several_tasks))
		return bracket_region(side, run, item->value, region);
	return (struct range){fmin(item->value, run->level), item->value, item->value};
}

static struct range bracket_effort(const struct side *side, const struct run *run, double value)
{
	const struct launch *launch = run->launch;
	struct range range = {value, value, value};
	double cpu = fmax(launch->cpu_s, 1e-6);

	/* While one thread waits for a CPU, each of the others may be spinning for it. */
	if (launch->several_tasks)
		range.low *= fmax(1 - run->loss.most * (launch->cpus - 1) / cpu, 0);
	/* A program that spins until a deadline does less when it is kept waiting. */
	if ((!side->traits.stalled || side->traits.spins) && launch->involuntary_switches > 0 &&
	    run->loss.least > NOTABLE_PART * cpu)
		range.high *= 1 + run->loss.least / cpu;
	return range;
}

/* Load is taken to harm a rate or a score, whichever way that is. */
static struct range bracket_score(const struct side *side, const struct run *run, double value)
{
	const struct expectation *expectation = side->expectation;
	struct range range = {value, value, value};

	if (dimension_is_rate(side->series->dimension) ||
	    (!expectation->relative && value < expectation->low))
		range.high /= fmax(run->left, 1e-6);
	else if (!expectation->relative && value > expectation->high)
		range.low *= run->left;
	return range;
}

static struct range bracket_waits(const struct side *side, const struct run *run,
				  const struct observation *item)
{
	double value = item->value;

	switch (side->series->kind) {
	case METRIC_WALL:
		return bracket_wall(side, run, value);
	case METRIC_DURATION:
		return bracket_duration(side, run, item);
	case METRIC_EFFORT:
		return bracket_effort(side, run, value);
	case METRIC_OPAQUE:
		return value > 0 ? bracket_score(side, run, value)
				 : (struct range){value, value, value};
	default:
		return (struct range){
			fmax(value - (run->loss.most > 0) * run->launch->involuntary_switches, 0),
			value, value};
	}
}

/* On the corrected clock, CPU time also has what keeping and pacing that clock cost. */
static double running_s(const struct launch *launch)
{
	return isnan(launch->private_s) || isnan(launch->active_s) ? launch->cpu_s
								   : launch->active_s;
}

/* The part of a sample in which the program ran, and a shared core or cold caches could slow it. */
static double running_part(const struct side *side, const struct run *run,
			   const struct observation *item, double low)
{
	const struct launch *launch = run->launch;
	enum metric_kind kind = side->series->kind;

	/* Interleaved with its baseline, a command shares its cores just as much. */
	if (side->expectation->relative || kind == METRIC_OPAQUE ||
	    side->series->dimension == DIMENSION_COUNT)
		return 0;
	if (kind == METRIC_EFFORT)
		return 1;
	double running = item->region.threads ? item->region.cpu_s : running_s(launch);

	return fmin(running / (item->region.threads ? low : launch->wall_s - run->loss.most), 1);
}

/* Reported times share their launch's loss, the longest first. A short region, or a time for one of
 * many passes, cannot have borne all of it. */
static struct run describe_run(const struct side *side, const struct loss *losses, size_t first,
			       size_t end)
{
	const struct observation *items = side->series->items;
	const struct launch *launch = &side->evidence->launches[items[first].launch];
	struct run run = {launch, losses[items[first].launch],
			  .corrected = !isnan(launch->private_s)};

	/* What cancels between a command and its baseline leaves no doubt. */
	if (side->expectation->relative) {
		run.loss.most = fmax(run.loss.most - run.loss.overhead, run.loss.least);
		run.loss.overhead = 0;
	}
	run.lost = run.loss.most - run.corrected * run.loss.least;
	run.left = pow(1 - fmin(run.lost / (run.corrected ? launch->private_s : launch->wall_s), 1),
		       LOSS_CONCENTRATION);
	if (side->series->kind != METRIC_DURATION)
		return run;
	double *sorted = xcalloc(end - first, sizeof(double));

	for (size_t i = first; i < end; i++)
		sorted[i - first] = items[i].value;
	double median = stats_select_median(sorted, end - first);

	run.level = fmax(stats_drain_level(sorted, end - first, run.lost), median * run.left);
	free(sorted);
	return run;
}

/* Adds the sample's likely value without its waits to `sum`. */
static struct bracket bracket_item(const struct side *side, const struct run *run,
				   const struct observation *item, struct widths *widths,
				   double *sum)
{
	/* A time that is longer than its launch was not taken in it. */
	if (side->series->kind == METRIC_DURATION && item->value > run->launch->wall_s) {
		*sum += item->value;
		return (struct bracket){0};
	}
	struct range range = bracket_waits(side, run, item);
	double low = fmin(range.low, range.high), width = range.high - low;
	double outside = run->lost > 0 ? width * fmin(run->loss.outside / run->lost, 1) : 0;
	double running = low > 0 ? low * running_part(side, run, item, low) : 0;
	double cold = running * fmin(COLD_CACHE_PART * run->loss.least / run->launch->wall_s,
				     side->cold_part);
	double shared = launch_shared_a_core(run->launch)
				? (running - cold) * (1 - run->launch->core_share)
				: 0;

	widths->of[NOISE_WAITS] += width - outside;
	widths->of[NOISE_OUTSIDE] += outside;
	widths->of[NOISE_CORE] += shared;
	widths->of[NOISE_CACHES] += cold;
	widths->total += fabs(range.high);
	double likely = fmax(fmin(range.likely, range.high), low);
	/* No launch shows what a sibling or cold caches cost, so the program is taken to be a usual
	 * one. */
	double usual = side->evidence->no_correction ? 0 : USUAL_SIBLING_LOSS * shared + cold / 2;

	*sum += likely;
	return (struct bracket){(float)(low - cold - shared - item->value),
				(float)(likely - usual - item->value),
				(float)(range.high - item->value)};
}

/* Noise only adds time, so a sample is likely as near to the best launch as its bracket allows. */
static void draw_to_best(struct bracket *brackets, const struct side *side)
{
	const struct series *series = side->series;

	if (series->dimension != DIMENSION_TIME || side->expectation->relative ||
	    side->evidence->no_correction)
		return;
	for (size_t i = 0; i < series->count; i++)
		brackets[i].likely = fmaxf(
			fminf(brackets[i].likely, (float)(side->best - series->items[i].value)),
			brackets[i].low);
}

static size_t launch_end(const struct series *series, size_t first)
{
	size_t end = first + 1;

	while (end < series->count && series->items[end].launch == series->items[first].launch)
		end++;
	return end;
}

/* Values that come back to the last digit, launch after launch, owe nothing to noise. Returns how
 * many different launches there are among the round's first few, or 0 when most are unlike. */
static size_t count_patterns(const struct side *side)
{
	const struct series *series = side->series;
	double sums[64];
	size_t launches = 0, patterns = 0;

	for (size_t first = 0, end; first < series->count && patterns < COUNT_OF(sums);
	     first = end) {
		double sum = 0;
		size_t same = 0;

		end = launch_end(series, first);
		if (!evidence_covers(side->evidence, series->items[first].launch, side->baseline))
			continue;
		for (size_t i = first; i < end; i++)
			sum += series->items[i].value;
		while (same < patterns && sums[same] != sum)
			same++;
		sums[same] = sum;
		patterns += same == patterns;
		launches++;
	}
	return 2 * patterns <= launches && patterns < COUNT_OF(sums) ? patterns : 0;
}

/* Whether a launch had the clock and the pacing of the round. */
static bool is_run_alike(const struct launch *launch, const struct launch *of_round)
{
	return isnan(launch->private_s) == isnan(of_round->private_s) &&
	       launch->paced == of_round->paced;
}

/* How far the least CPU time of any round lies below this round's median on an unshared core, as a
 * part of that. */
static double cpu_gap(const struct evidence *evidence, bool baseline)
{
	const struct launch *of_round = evidence->launches;

	while (of_round + 1 < evidence->launches + evidence->launch_count &&
	       of_round->round != evidence->round)
		of_round++;
	double *times = xcalloc(evidence->launch_count, sizeof(double)), least = INFINITY;
	size_t count = 0;

	for (size_t i = 0; i < evidence->launch_count; i++) {
		const struct launch *launch = &evidence->launches[i];

		if (launch->baseline != baseline || launch_shared_a_core(launch))
			continue;
		if (is_run_alike(launch, of_round))
			least = fmin(least, running_s(launch));
		if (launch->round == evidence->round)
			times[count++] = running_s(launch);
	}
	double gap = count && least > 0 ? 1 - least / stats_select_median(times, count) : 0;

	free(times);
	return gap;
}

/* Notes the fastest sample of any round, as it was measured and without its sure waits. */
static void find_fastest(struct side *side)
{
	const struct series *series = side->series;

	for (const struct observation *item = series->items; item < series->items + series->count;
	     item++) {
		const struct launch *launch = &side->evidence->launches[item->launch];

		if (launch->baseline != side->baseline)
			continue;
		side->fastest = fmin(side->fastest, item->value);
		if (series->kind == METRIC_WALL && !item->invalid &&
		    (!isnan(launch->private_s) || may_subtract(side)))
			side->best = fmin(side->best, item->value - loss_of_launch(launch));
	}
}

void bracket_samples(struct bracket *brackets, const struct series *series,
		     const struct evidence *evidence, bool baseline,
		     const struct expectation *expectation, struct widths *widths)
{
	struct side side = {evidence,        series, expectation, baseline, .fastest = INFINITY,
			    .best = INFINITY};
	size_t patterns = count_patterns(&side);

	widths->never_varies |= patterns == 1;
	/* A coarse clock repeats its readings too, so a time must never vary. */
	if (series->kind == METRIC_EXACT || (patterns == 1 && series->kind != METRIC_WALL) ||
	    (patterns && series->kind == METRIC_OPAQUE))
		return;
	struct loss *losses = xcalloc(evidence->launch_count, sizeof(*losses));

	if (!evidence->no_correction)
		side.traits = evidence->traits[baseline];
	side.cold_part = COLD_CACHE_GAPS * cpu_gap(evidence, baseline);
	loss_find(losses, evidence, baseline);
	find_fastest(&side);
	for (size_t first = 0, end; first < series->count; first = end) {
		end = launch_end(series, first);
		if (!evidence_covers(evidence, series->items[first].launch, baseline))
			continue;
		struct run run = describe_run(&side, losses, first, end);
		double sum = 0;

		for (size_t i = first; i < end; i++)
			brackets[i] = bracket_item(&side, &run, &series->items[i], widths, &sum);
		side.best = fmin(side.best, sum / (double)(end - first));
	}
	draw_to_best(brackets, &side);
	free(losses);
}
