#include "history/track.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Times are stored to a millisecond, and a merge may round them the other way. */
#define SAME_TIME_S 0.002
#define DROPPED UINT32_MAX

enum {
	SAME_TIME_LIMIT = 16 /* runs of one test that are compared within that time */
};

static int compare_runs(const void *left, const void *right)
{
	const struct past_run *a = *(const struct past_run *const *)left;
	const struct past_run *b = *(const struct past_run *const *)right;

	if (a->time_unix_s != b->time_unix_s)
		return a->time_unix_s < b->time_unix_s ? -1 : 1;
	return (a > b) - (a < b);
}

static int compare_points(const void *left, const void *right)
{
	const struct trend_point *a = left, *b = right;

	return (a->run > b->run) - (a->run < b->run);
}

/* Whether a run is among those kept already, as when both a shard and the merge record it. */
static bool repeats(const struct past_run *run, const struct past_run *kept, size_t count)
{
	for (size_t i = count; i-- > count - MIN(count, SAME_TIME_LIMIT);) {
		if (run->time_unix_s - kept[i].time_unix_s >= SAME_TIME_S)
			break;
		if (run->elapsed_s == kept[i].elapsed_s && run->code == kept[i].code)
			return true;
	}
	return false;
}

static void renumber_points(struct track *track, const uint32_t *places)
{
	size_t kept = 0;

	for (size_t i = 0; i < track->trend_count; i++) {
		struct trend trend = track->trends[i];

		for (size_t j = 0; j < trend.count; j++)
			trend.points[j].run = places[trend.points[j].run];
		qsort(trend.points, trend.count, sizeof(*trend.points), compare_points);
		while (trend.count && trend.points[trend.count - 1].run == DROPPED)
			trend.count--;
		if (trend.count) {
			track->trends[kept++] = trend;
		} else {
			free(trend.key);
			free(trend.left);
			free(trend.points);
		}
	}
	track->trend_count = kept;
}

static bool is_settled(const struct track *track)
{
	for (size_t i = 1; i < track->count; i++)
		if (track->runs[i].time_unix_s - track->runs[i - 1].time_unix_s < SAME_TIME_S)
			return false;
	return true;
}

void track_settle(struct track *track)
{
	if (is_settled(track))
		return;
	const struct past_run **order = xcalloc(track->count, sizeof(const struct past_run *));
	struct past_run *kept = xcalloc(track->count, sizeof(*kept));
	uint32_t *places = xcalloc(track->count, sizeof(*places)), count = 0;

	for (size_t i = 0; i < track->count; i++)
		order[i] = &track->runs[i];
	qsort(order, track->count, sizeof(const struct past_run *), compare_runs);
	for (size_t i = 0; i < track->count; i++) {
		bool repeated = repeats(order[i], kept, count);

		places[order[i] - track->runs] = repeated ? DROPPED : count;
		if (!repeated)
			kept[count++] = *order[i];
	}
	renumber_points(track, places);
	free(track->runs);
	track->runs = kept;
	track->count = count;
	free(places);
	free(order);
}

void track_clear(struct track *track)
{
	for (size_t i = 0; i < track->trend_count; i++) {
		free(track->trends[i].key);
		free(track->trends[i].left);
		free(track->trends[i].points);
	}
	free(track->trends);
	free(track->runs);
	free(track->machine);
	free(track->name);
	*track = (struct track){0};
}

size_t track_window(const struct track *track)
{
	return track->count - MIN(track->count, TRACK_WINDOW);
}

bool track_is_flaky(const struct track *track)
{
	size_t changes = 0, streak = 0;
	bool failing = false;

	for (size_t i = track_window(track); i < track->count; i++) {
		enum code code = track->runs[i].code;
		bool failed = code_is_failure(code);

		if (code == CODE_FLAKYPASS && !track->runs[i].excuse)
			return true;
		if (code == CODE_INCONCLUSIVE)
			continue;
		if (streak && failed != failing) {
			if (failing && streak == 1 && changes)
				return true;
			changes++;
			streak = 0;
		}
		failing = failed;
		streak++;
	}
	return changes >= 3;
}

bool track_is_often_inconclusive(const struct track *track)
{
	size_t first = track_window(track), count = 0;

	for (size_t i = first; i < track->count; i++)
		count += track->runs[i].code == CODE_INCONCLUSIVE;
	return count >= 2 && 5 * count >= track->count - first;
}

size_t track_excuses(const struct track *track, const struct past_run **last)
{
	size_t count = 0;

	*last = NULL;
	for (size_t i = track_window(track); i < track->count; i++) {
		if (track->runs[i].excuse) {
			*last = &track->runs[i];
			count++;
		}
	}
	return count;
}

size_t track_failing_since(const struct track *track)
{
	size_t since = track->count;

	for (size_t i = track->count; i-- > 0;) {
		if (code_is_failure(track->runs[i].code))
			since = i;
		else if (track->runs[i].code != CODE_INCONCLUSIVE)
			break;
	}
	return since;
}

struct track_cost track_cost(const struct track *track)
{
	struct track_cost cost = {0};

	for (size_t i = 0; i < track->count; i++) {
		/* A record of an earlier release may not count its reruns. */
		cost.reruns += MAX(track->runs[i].reruns, track->runs[i].code == CODE_FLAKYPASS);
		cost.lost_verdicts += track->runs[i].code == CODE_INCONCLUSIVE;
	}
	return cost;
}

bool point_is_conclusive(const struct trend_point *point)
{
	return point->code == CODE_PASS || point->code == CODE_FAIL;
}

struct change_points trend_changes(const struct trend *trend)
{
	double *values = xcalloc(trend->count, sizeof(*values));
	size_t *places = xcalloc(trend->count, sizeof(*places)), count = 0;

	for (size_t i = 0; i < trend->count; i++) {
		if (point_is_conclusive(&trend->points[i])) {
			values[count] = trend->points[i].value;
			places[count++] = i;
		}
	}
	struct change_points found = change_points_find(values, count);

	for (size_t i = 0; i < found.count; i++)
		found.items[i].at = places[found.items[i].at];
	free(places);
	free(values);
	return found;
}
