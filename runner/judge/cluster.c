#include "judge/cluster.h"

#include "judge/constants.h"
#include "judge/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fills each sample's place in `medians` with its process's median, or NAN. Returns how many
 * processes have one, and puts theirs in `each`. */
static size_t process_medians(const struct sample_set *set, double *medians, double *each)
{
	size_t processes = 0;

	for (size_t first = 0, end = 0; first < set->count; first = end) {
		double median = NAN;

		end = sample_set_process_end(set, first);
		/* With fewer readings, a slow process is just a slow run. */
		if (end - first >= INTERVAL_LAUNCHES) {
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

/* Lower medians stay inside one cluster even when the two are of equal size. */
struct cluster cluster_find(const struct sample_set *set, bool *far)
{
	double *medians = xcalloc(set->count, sizeof(double));
	double *each = xcalloc(set->count, sizeof(double));
	size_t candidates = process_medians(set, medians, each);
	struct cluster cluster = {.processes = sample_set_processes(set)};
	double reach = INFINITY;

	if (candidates > 2) {
		cluster.usual = stats_select_median(each, candidates);
		for (size_t i = 0; i < candidates; i++)
			each[i] = fabs(each[i] - cluster.usual);
		reach = fmax(fabs(cluster.usual) * CLUSTER_DISTANCE,
			     CLUSTER_DEVIATIONS * stats_select_median(each, candidates));
	}
	for (size_t i = 0; i < set->count; i++) {
		far[i] = fabs(medians[i] - cluster.usual) > reach;
		if (far[i] && (!i || set->launches[i] != set->launches[i - 1]))
			each[cluster.far++] = medians[i];
	}
	if (cluster.far) {
		cluster.unusual = stats_select_median(each, cluster.far);
		cluster.small = 4 * cluster.far <= cluster.processes;
		cluster.surely_small =
			stats_binomial_cdf(cluster.far, cluster.processes, 0.5) < ERROR_RATE / 10;
	}
	free(medians);
	free(each);
	return cluster;
}
