#include "judge/cluster.h"

#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	READINGS_NEEDED = 5, /* with fewer, a slow process is just a slow run */
	FAR_PERCENT = 25,
	FAR_DEVIATIONS = 10,
	SMALL_PERCENT = 25,
};

/* Fills each sample's place in `medians` with its process's median, or NAN. Returns how many
 * processes have one, and puts theirs in `each`. */
static size_t process_medians(const struct sample_set *set, double *medians, double *each)
{
	size_t processes = 0;

	for (size_t first = 0, end = 0; first < set->count; first = end) {
		double median = NAN;

		while (end < set->count && set->launches[end] == set->launches[first])
			end++;
		if (end - first >= READINGS_NEEDED) {
			memcpy(medians + first, set->values + first,
			       (end - first) * sizeof(double));
			stats_sort(medians + first, end - first);
			median = each[processes++] = stats_median(medians + first, end - first);
		}
		for (size_t i = first; i < end; i++)
			medians[i] = median;
	}
	return processes;
}

/* The lower median, which stays inside one cluster even when the two are of equal size. */
static double typical(double *values, size_t count)
{
	stats_sort(values, count);
	return stats_percentile(values, count, 50);
}

struct cluster cluster_find(const struct sample_set *set, bool *far)
{
	double *medians = xcalloc(set->count, sizeof(double));
	double *each = xcalloc(set->count, sizeof(double));
	size_t candidates = process_medians(set, medians, each);
	struct cluster cluster = {.processes = sample_set_processes(set)};
	double reach = INFINITY;

	if (candidates > 2) {
		cluster.usual = typical(each, candidates);
		for (size_t i = 0; i < candidates; i++)
			each[i] = fabs(each[i] - cluster.usual);
		reach = fmax(fabs(cluster.usual) * FAR_PERCENT / 100,
			     FAR_DEVIATIONS * typical(each, candidates));
	}
	for (size_t i = 0; i < set->count; i++) {
		far[i] = fabs(medians[i] - cluster.usual) > reach;
		if (far[i] && (!i || set->launches[i] != set->launches[i - 1]))
			each[cluster.far++] = medians[i];
	}
	if (cluster.far) {
		cluster.unusual = typical(each, cluster.far);
		cluster.small = cluster.far <= stats_share(cluster.processes, SMALL_PERCENT);
		cluster.surely_small =
			stats_binomial_cdf(cluster.far, cluster.processes, 0.5) < 1e-3;
	}
	free(medians);
	free(each);
	return cluster;
}
