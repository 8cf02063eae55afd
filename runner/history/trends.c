#include "history/trends.h"

#include "console/suggest.h"
#include "record/legible.h"
#include "record/metrics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	SPARK_LENGTH = 20
};

static int compare_values(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Of the conclusive figures before the latest; NAN without any. */
static double earlier_median(const struct trend *trend)
{
	double values[HISTORY_WINDOW];
	size_t count = 0;

	for (size_t i = 0; i + 1 < trend->count; i++)
		if (trend->points[i].code != CODE_INCONCLUSIVE)
			values[count++] = trend->points[i].figure.value;
	qsort(values, count, sizeof(double), compare_values);
	return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

/* The scale spans a tenth of the value at least, so that a steady figure looks steady. */
static void add_spark(struct buf *out, const struct trend *trend)
{
	static const char *const blocks[] = {"\u2581", "\u2582", "\u2583", "\u2584",
					     "\u2585", "\u2586", "\u2587", "\u2588"};
	size_t first = trend->count > SPARK_LENGTH ? trend->count - SPARK_LENGTH : 0;
	double low = INFINITY, high = -INFINITY;

	for (size_t i = first; i < trend->count; i++) {
		if (trend->points[i].code != CODE_INCONCLUSIVE) {
			low = fmin(low, trend->points[i].figure.value);
			high = fmax(high, trend->points[i].figure.value);
		}
	}
	double span = fmax(high - low, 0.1 * fabs(high));

	for (size_t i = first; i < trend->count; i++) {
		double height = fmax(0, 8 * (trend->points[i].figure.value - low) / span);

		buf_add_text(out, trend->points[i].code == CODE_INCONCLUSIVE
					  ? "?"
					  : blocks[(int)fmin(height, 7)]);
	}
}

static void add_trend(struct buf *out, const struct trend *trend)
{
	const struct trend_point *last = &trend->points[trend->count - 1];
	double median = earlier_median(trend), value = last->figure.value;
	double room = headroom(value, last->bound_low, last->bound_high);

	buf_add_text(out, "    ");
	legible_add(out, trend->key, CONTROLS_NONE);
	buf_add_text(out, "  ");
	add_spark(out, trend);
	buf_printf(out, "  %s", quantity_text(value, trend->dimension).text);
	if (last->code == CODE_INCONCLUSIVE)
		buf_add_text(out, " (inconclusive)");
	if (isfinite(value / median))
		buf_printf(out, ", %+.1f%% on the earlier median",
			   100 * (value - median) / fabs(median));
	if (isfinite(room))
		buf_printf(out, ", headroom %.1f%%", 100 * room);
	buf_add_char(out, '\n');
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

	enum code wanted = CODE_FAIL;

	for (size_t i = 0; i < trend->count; i++)
		if (trend->points[i].code == CODE_PASS)
			wanted = CODE_PASS;
	for (size_t i = 0; i < trend->count; i++) {
		if (trend->points[i].code == wanted) {
			observed.low = fmin(observed.low, trend->points[i].figure.value);
			observed.high = fmax(observed.high, trend->points[i].figure.value);
		}
	}
	if (observed.low <= observed.high &&
	    (isfinite(last->bound_low) || isfinite(last->bound_high))) {
		buf_add_text(out, "      ");
		suggest_line(out, &observed);
	}
}

static char mark_of(enum code code)
{
	if (code_is_failure(code))
		return 'F';
	return code == CODE_INCONCLUSIVE ? '?' : code == CODE_FLAKYPASS ? 'r' : '.';
}

static void add_track(struct buf *out, const struct track *track,
		      const struct trends_options *options)
{
	char marks[HISTORY_WINDOW + 1] = "";

	for (size_t i = 0; i < track->count; i++)
		marks[i] = mark_of(track->codes[i]);
	if (!options->show_all && !track->trend_count && strspn(marks, ".") == track->count)
		return;
	buf_add_text(out, "  ");
	legible_add(out, track->name, CONTROLS_NONE);
	buf_printf(out, "  [%s]\n", marks);
	for (size_t i = 0; i < track->trend_count; i++) {
		add_trend(out, &track->trends[i]);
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
		size_t marked = 0;

		if (!belongs(tracks[i]))
			continue;
		for (size_t j = 0; j < tracks[i]->count; j++)
			marked += strchr(marks, mark_of(tracks[i]->codes[j])) != NULL;
		buf_add_text(out, "  ");
		legible_add(out, tracks[i]->name, CONTROLS_NONE);
		buf_printf(out, " (%zu of %zu runs)\n", marked, tracks[i]->count);
	}
}

void trends_add(struct buf *out, const struct track *const *tracks, size_t count,
		const struct trends_options *options)
{
	buf_add_text(
		out,
		"Runs, oldest first: . passed, r passed with retry, ? inconclusive, F failed\n");
	for (size_t first = 0, end = 0; first < count; first = end) {
		const char *machine = tracks[first]->machine;

		while (end < count && strcmp(tracks[end]->machine, machine) == 0)
			end++;
		buf_add_text(out, "\nMachine ");
		legible_add(out, machine, CONTROLS_NONE);
		buf_printf(out, "%s: %zu test%s\n",
			   strcmp(machine, options->machine) ? "" : " (this one)", end - first,
			   end - first == 1 ? "" : "s");
		for (size_t i = first; i < end; i++)
			add_track(out, tracks[i], options);
		add_list(out, "Flaky", tracks + first, end - first, track_is_flaky, "Fr");
		add_list(out, "Often Inconclusive", tracks + first, end - first,
			 track_is_often_inconclusive, "?");
	}
}
