#include "history/trends.h"

#include "base/digits.h"
#include "console/explain.h"
#include "console/suggest.h"
#include "history/wording.h"
#include "judge/stats.h"
#include "record/legible.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	SPARK_LENGTH = 20,
	COSTLIEST_SHOWN = 10,
};

/* Of the latest conclusive figures in a range of points; NAN without any. */
static double median_within(const struct trend *trend, size_t from, size_t to)
{
	double values[TRACK_WINDOW];
	size_t count = 0;

	for (; to > from && count < TRACK_WINDOW; to--)
		if (point_is_conclusive(&trend->points[to - 1]))
			values[count++] = trend->points[to - 1].value;
	if (!count)
		return NAN;
	stats_sort(values, count);
	return stats_median(values, count);
}

/* The scale spans a twentieth of the value at least, so that a steady figure looks steady. */
static void add_spark(struct buf *out, const struct trend *trend)
{
	static const char *const blocks[] = {"\u2581", "\u2582", "\u2583", "\u2584",
					     "\u2585", "\u2586", "\u2587", "\u2588"};
	size_t first = trend->count - MIN(trend->count, SPARK_LENGTH);
	double low = INFINITY, high = -INFINITY;

	for (size_t i = first; i < trend->count; i++) {
		if (point_is_conclusive(&trend->points[i])) {
			low = fmin(low, trend->points[i].value);
			high = fmax(high, trend->points[i].value);
		}
	}
	double span = fmax(high - low, 0.05 * fabs(high));

	for (size_t i = first; i < trend->count; i++) {
		double height = fmax(0, 8 * (trend->points[i].value - low) / span);

		buf_add_text(out, point_is_conclusive(&trend->points[i])
					  ? blocks[(int)fmin(height, 7)]
					  : "?");
	}
}

/* The latest conclusive figure, beside those since the last change. */
static void add_latest(struct buf *out, const struct trend *trend, size_t since)
{
	size_t latest = trend->count - 1;

	while (latest && !point_is_conclusive(&trend->points[latest]))
		latest--;
	const struct trend_point *point = &trend->points[latest];

	if (!point_is_conclusive(point)) {
		history_add_figure(out, trend, &trend->points[trend->count - 1]);
		buf_add_text(out, " (inconclusive)");
		return;
	}
	double median = median_within(trend, since, latest);
	struct buf margin = {0};

	history_add_figure(out, trend, point);
	if (latest + 1 < trend->count)
		buf_add_text(out, " at the last verdict");
	explain_margin(&margin, point->value, point->bound_low, point->bound_high);
	if (margin.length)
		buf_printf(out, ", %s", margin.data);
	if (isfinite(point->value / median))
		buf_printf(out, ", %s on the %s",
			   digits_change((point->value - median) / fabs(median)).text,
			   since ? "median since the change" : "earlier median");
	buf_clear(&margin);
}

static void add_trend(struct buf *out, const struct track *track, const struct trend *trend)
{
	struct change_points changes = trend_changes(trend);
	const struct change_point *last = changes.count ? &changes.items[changes.count - 1] : NULL;

	buf_add_text(out, "    ");
	legible_add(out, trend->key, CONTROLS_NONE);
	buf_add_text(out, "  ");
	add_spark(out, trend);
	buf_add_text(out, "  ");
	add_latest(out, trend, last ? last->at : 0);
	if (last) {
		buf_add_text(out, "\n      changed ");
		history_add_change(out, track, trend, last);
	}
	if (changes.count > 1)
		buf_printf(out, " (and %zu earlier: see --changes)", changes.count - 1);
	buf_add_char(out, '\n');
	free(changes.items);
}

/* From the runs that passed, so that a regression is not written into the bound; without any, from
 * those that failed. */
static void add_suggestion(struct buf *out, const struct trend *trend)
{
	const struct trend_point *last = &trend->points[trend->count - 1];
	struct observed observed = {
		.left = trend->left,
		.dimension = trend->dimension,
		.is_ratio = trend->is_ratio,
		.bound_low = last->bound_low,
		.bound_high = last->bound_high,
		.low = INFINITY,
		.high = -INFINITY,
	};

	size_t first = trend->count - MIN(trend->count, TRACK_WINDOW);
	enum code wanted = CODE_FAIL;

	for (size_t i = first; i < trend->count; i++)
		if (trend->points[i].code == CODE_PASS)
			wanted = CODE_PASS;
	for (size_t i = first; i < trend->count; i++) {
		if (trend->points[i].code == wanted) {
			observed.low = fmin(observed.low, trend->points[i].value);
			observed.high = fmax(observed.high, trend->points[i].value);
		}
	}
	if (observed.low <= observed.high &&
	    (isfinite(last->bound_low) || isfinite(last->bound_high))) {
		buf_add_text(out, "      ");
		suggest_line(out, &observed);
	}
}

static char mark_of(const struct past_run *run)
{
	if (code_is_failure(run->code))
		return 'F';
	if (run->code == CODE_FLAKYPASS)
		return run->excuse ? 'e' : 'r';
	return run->code == CODE_INCONCLUSIVE ? '?' : '.';
}

static void add_track(struct buf *out, const struct track *track,
		      const struct trends_options *options)
{
	size_t first = track_window(track);
	char marks[TRACK_WINDOW + 1] = "";
	struct buf failing = {0};

	for (size_t i = first; i < track->count; i++)
		marks[i - first] = mark_of(&track->runs[i]);
	if (!options->show_all && !track->trend_count && !marks[strspn(marks, ".")])
		return;
	legible_line(out, "  %s  [%s]", track->name, marks);
	history_add_failing(&failing, track);
	if (failing.length)
		buf_printf(out, "    %s\n", failing.data);
	buf_clear(&failing);
	for (size_t i = 0; i < track->trend_count; i++) {
		add_trend(out, track, &track->trends[i]);
		if (options->suggest_bounds)
			add_suggestion(out, &track->trends[i]);
	}
}

static void add_list(struct buf *out, const char *title, const struct track *const *tracks,
		     size_t count, bool (*belongs)(const struct track *track), const char *marks)
{
	size_t members = 0;

	for (size_t i = 0; i < count; i++)
		members += belongs(tracks[i]);
	if (members)
		buf_printf(out, "\n%s Tests (%zu):\n", title, members);
	for (size_t i = 0; i < count; i++) {
		size_t first = track_window(tracks[i]), marked = 0;

		if (!belongs(tracks[i]))
			continue;
		for (size_t j = first; j < tracks[i]->count; j++)
			marked += strchr(marks, mark_of(&tracks[i]->runs[j])) != NULL;
		legible_line(out, "  %s (%zu of %zu runs)", tracks[i]->name, marked,
			     tracks[i]->count - first);
	}
}

/* A track with its place in a list. */
struct ranked {
	const struct track *track;
	size_t score;
};

static int highest_first(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->score != b->score)
		return a->score < b->score ? 1 : -1;
	return strcmp(a->track->name, b->track->name);
}

/* Leaves out those that score 0, and sets *count. The caller frees the list. */
static struct ranked *rank(const struct track *const *tracks, size_t *count,
			   size_t (*score)(const struct track *track))
{
	struct ranked *list = xcalloc(*count, sizeof(*list));
	size_t listed = 0;

	for (size_t i = 0; i < *count; i++) {
		list[listed] = (struct ranked){tracks[i], score(tracks[i])};
		listed += list[listed].score > 0;
	}
	qsort(list, *count = listed, sizeof(*list), highest_first);
	return list;
}

static size_t excuses_of(const struct track *track)
{
	const struct past_run *last;

	return track_excuses(track, &last);
}

static void add_excused(struct buf *out, const struct track *const *tracks, size_t count)
{
	struct ranked *list = rank(tracks, &count, excuses_of);

	if (count)
		buf_printf(out, "\nExcused Tests (%zu), most often first:\n", count);
	for (size_t i = 0; i < count; i++) {
		const struct past_run *last;

		track_excuses(list[i].track, &last);
		buf_add_text(out, "  ");
		legible_add(out, list[i].track->name, CONTROLS_NONE);
		buf_add_text(out, ": ");
		history_add_excuses(out, list[i].track);
		buf_add_char(out, '\n');
		legible_line(out, "    %s", last->excuse);
	}
	free(list);
}

static size_t cost_of(const struct track *track)
{
	struct track_cost cost = track_cost(track);

	return cost.reruns + cost.lost_verdicts;
}

static void add_costliest(struct buf *out, const struct track *const *tracks, size_t count)
{
	struct ranked *list = rank(tracks, &count, cost_of);

	if (count)
		buf_printf(out,
			   "\nCostliest Tests (%zu of %zu):\n  reruns  lost verdicts    runs\n",
			   MIN(count, COSTLIEST_SHOWN), count);
	for (size_t i = 0; i < count && i < COSTLIEST_SHOWN; i++) {
		struct track_cost cost = track_cost(list[i].track);

		legible_line(out, "  %6zu  %13zu  %6zu  %s", cost.reruns, cost.lost_verdicts,
			     list[i].track->count, list[i].track->name);
	}
	free(list);
}

static void add_changes(struct buf *out, const struct track *track)
{
	bool named = false;

	for (size_t i = 0; i < track->trend_count; i++) {
		const struct trend *trend = &track->trends[i];
		struct change_points changes = trend_changes(trend);

		if (changes.count && !named) {
			legible_line(out, "  %s", track->name);
			named = true;
		}
		for (size_t j = 0; j < changes.count; j++) {
			buf_add_text(out, "    ");
			legible_add(out, trend->key, CONTROLS_NONE);
			buf_add_text(out, "  ");
			history_add_change(out, track, trend, &changes.items[j]);
			buf_add_char(out, '\n');
		}
		free(changes.items);
	}
}

static void add_machine(struct buf *out, const struct track *const *tracks, size_t count,
			const struct trends_options *options)
{
	size_t start = out->length;

	if (options->changes) {
		for (size_t i = 0; i < count; i++)
			add_changes(out, tracks[i]);
		if (out->length == start)
			buf_add_text(out, "  no change was found\n");
		return;
	}
	for (size_t i = 0; i < count; i++)
		add_track(out, tracks[i], options);
	add_excused(out, tracks, count);
	add_list(out, "Flaky", tracks, count, track_is_flaky, "Fr");
	add_list(out, "Often Inconclusive", tracks, count, track_is_often_inconclusive, "?");
	add_costliest(out, tracks, count);
}

void trends_add(struct buf *out, const struct track *const *tracks, size_t count,
		const struct trends_options *options)
{
	buf_add_text(out,
		     options->changes
			     ? "Changes of level, oldest first\n"
			     : "Runs, oldest first: . passed, e excused, r passed with retry, ? "
			       "inconclusive, F failed\n");
	for (size_t first = 0, end = 0; first < count; first = end) {
		const char *machine = tracks[first]->machine;

		while (end < count && strcmp(tracks[end]->machine, machine) == 0)
			end++;
		buf_add_char(out, '\n');
		legible_line(out, "Machine %s%s: %zu test%s", machine,
			     strcmp(machine, options->machine) ? "" : " (this one)", end - first,
			     end - first == 1 ? "" : "s");
		add_machine(out, tracks + first, end - first, options);
	}
}
