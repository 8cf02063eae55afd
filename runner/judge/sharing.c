#include "judge/sharing.h"

#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>

/* Witness readings above these are taken as a core and a cache that nobody shares. */
#define OWN_CORE_PART 0.8
#define OWN_CACHE_SHARE 0.9

#define TELLING_CORE_PART 0.5
/* A launch this much faster than the rest shows traffic, which it need not have escaped itself. */
#define UNSTEADY_PART 0.8

enum {
	TELLING_LAUNCHES = 3
};

bool sharing_is_slight(const struct launch *launch)
{
	return !(launch->own_cores < OWN_CORE_PART) && sharing_cache_speed(launch) == 1;
}

double sharing_core_speed(const struct launch *launch, double speedup)
{
	if (isnan(launch->own_cores))
		return 1;
	/* A sibling at most halves the speed, and only while it is there. */
	return fmax(fmax(launch->core_share, speedup),
		    launch->own_cores < OWN_CORE_PART ? 0 : (1 + launch->own_cores) / 2);
}

double sharing_cache_speed(const struct launch *launch)
{
	return launch->cache_share < OWN_CACHE_SHARE ? launch->cache_share : 1;
}

static double running_s(const struct launch *launch)
{
	if (!isnan(launch->private_s))
		return launch->private_s;
	if (launch->paced)
		return launch->together_s;
	return launch->cpu_s / (launch->several_tasks ? launch->cpus : 1);
}

/* Whether their running times mean the same thing. */
static bool timed_alike(const struct launch *a, const struct launch *b)
{
	return a->paced == b->paced && !isnan(a->private_s) == !isnan(b->private_s);
}

/* Given room for a number for each launch. */
static double find_speedup(const struct evidence *evidence, bool baseline, double *room)
{
	const struct launch *end = evidence->launches + evidence->launch_count;
	size_t shared = 0, telling = 0;
	double shared_part = 0;

	for (const struct launch *launch = evidence->launches; launch < end; launch++) {
		if (launch->baseline == baseline && timed_alike(launch, end - 1) &&
		    launch->own_cores < TELLING_CORE_PART) {
			room[shared++] = running_s(launch);
			shared_part += launch->own_cores;
		}
	}
	if (!shared)
		return 0;
	stats_sort(room, shared);
	double usual_s = stats_median(room, shared);

	shared_part /= (double)shared;
	for (const struct launch *launch = evidence->launches; launch < end; launch++)
		if (launch->baseline == baseline && timed_alike(launch, end - 1) &&
		    launch->watched && launch->own_cores >= TELLING_CORE_PART &&
		    sharing_cache_speed(launch) == 1)
			room[telling++] = 1 - (1 - running_s(launch) / usual_s) *
						      (1 - shared_part) /
						      (launch->own_cores - shared_part);
	if (telling < TELLING_LAUNCHES)
		return 0;
	stats_sort(room, telling);
	return fmin(fmax(stats_percentile(room, telling, 25), 0), 1);
}

double sharing_speedup(const struct evidence *evidence, bool baseline)
{
	double *room = xcalloc(evidence->launch_count, sizeof(double));
	double speedup = find_speedup(evidence, baseline, room);

	free(room);
	return speedup;
}

/* Given room for `count` numbers. */
static double median_of(struct sample *const *samples, const bool *shared, size_t count,
			bool wanted, double *room)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		if (shared[i] == wanted)
			room[found++] = samples[i]->high;
	stats_sort(room, found);
	return found ? stats_median(room, found) : NAN;
}

void sharing_project(double *values, struct sample *const *samples, const bool *shared,
		     size_t count, const struct evidence *evidence)
{
	double usual = median_of(samples, shared, count, false, values);
	double scale = usual / median_of(samples, shared, count, true, values);

	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = samples[i];
		/* Memory traffic varies too much from launch to launch for one scale. */
		bool scales = sharing_cache_speed(&evidence->launches[sample->launch]) == 1;
		double likely = scales ? fmax(sample->high * scale, usual) : usual;

		values[i] =
			shared[i] ? fmin(fmax(likely, sample->low), sample->high) : sample->high;
	}
}

double sharing_quietest(const struct finding *finding, double least)
{
	const struct sample *end = finding->samples + finding->sample_count;
	double fastest = least, sum = 0, count = 0;

	for (const struct sample *sample = finding->samples; sample < end; sample++) {
		if (sample->fate != FATE_INVALID) {
			sum += sample->high;
			count++;
		}
		if (count && (sample + 1 == end || sample[1].launch != sample->launch)) {
			fastest = fmin(fastest, sum / count);
			sum = count = 0;
		}
	}
	return fastest < UNSTEADY_PART * least ? least / 2 : fastest;
}
