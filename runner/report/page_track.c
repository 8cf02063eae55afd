/* A test's history, for the page. */
#include "base/digits.h"
#include "history/wording.h"
#include "report/page.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* The most that is shown. A track has its share of PAGE_RUNS, but at least LEAST_RUNS. */
enum {
	TRACK_RUNS = 200,
	PAGE_RUNS = 100000,
	LEAST_RUNS = 10,
	CHANGE_LIMIT = 10,
	TREND_LIMIT = EXPECTATION_LIMIT,
};

static void put_runs(struct json_out *out, const struct track *track, size_t first)
{
	struct buf text = {0};

	json_out_open(out, "runs", '[');
	for (const struct past_run *run = track->runs + first; run < track->runs + track->count;
	     run++) {
		json_out_open(out, NULL, '[');
		json_out_text(out, NULL, code_name(run->code));
		history_add_when(&text, run);
		if (run->excuse)
			buf_add_text(&text, ", excused");
		if (run->reruns)
			buf_printf(&text, ", %u rerun%s", run->reruns, run->reruns == 1 ? "" : "s");
		if (isfinite(run->foreign_cpus))
			buf_printf(&text, ", other programs used %.1f CPUs", run->foreign_cpus);
		page_put_text(out, NULL, &text);
		json_out_close(out, ']');
	}
	json_out_close(out, ']');
}

static void put_changes(struct json_out *out, const struct track *track, const struct trend *trend,
			size_t first)
{
	struct change_points changes = trend_changes(trend);
	struct buf text = {0};

	json_out_open(out, "changes", '[');
	for (size_t i = changes.count - MIN(changes.count, CHANGE_LIMIT); i < changes.count; i++) {
		const struct change_point *change = &changes.items[i];
		double size = (change->after - change->before) / fabs(change->before);

		json_out_open(out, NULL, '{');
		json_out_number(out, "run", trend->points[change->at].run - (double)first);
		json_out_text(out, "size", isfinite(size) ? digits_change(size).text : "from 0");
		history_add_change(&text, track, trend, change);
		page_put_text(out, "text", &text);
		json_out_close(out, '}');
	}
	json_out_close(out, ']');
	free(changes.items);
}

static void put_trend(struct json_out *out, const struct track *track, const struct trend *trend,
		      size_t first)
{
	const struct trend_point *last = &trend->points[trend->count - 1];
	struct buf text = {0};

	if (last->run < first)
		return;
	json_out_open(out, NULL, '{');
	page_put_line(out, "key", trend->key);
	json_out_text(out, "dimension",
		      trend->is_ratio ? "ratio" : dimension_name(trend->dimension));
	json_out_number(out, "bound_low", last->bound_low);
	json_out_number(out, "bound_high", last->bound_high);
	json_out_open(out, "points", '[');
	for (const struct trend_point *point = trend->points; point <= last; point++) {
		if (point->run < first)
			continue;
		json_out_open(out, NULL, '[');
		json_out_number(out, NULL, (double)(point->run - first));
		json_out_number(out, NULL, point->value);
		json_out_text(
			out, NULL,
			code_name(point_is_conclusive(point) ? point->code : CODE_INCONCLUSIVE));
		history_add_figure(&text, trend, point);
		page_put_text(out, NULL, &text);
		json_out_close(out, ']');
	}
	json_out_close(out, ']');
	put_changes(out, track, trend, first);
	json_out_close(out, '}');
}

void page_put_track(struct json_out *out, const struct track *track, size_t track_count)
{
	size_t limit = MAX(MIN(TRACK_RUNS, PAGE_RUNS / track_count), LEAST_RUNS);
	size_t first = track->count - MIN(track->count, limit);
	struct track_cost cost = track_cost(track);
	const struct past_run *excused;
	struct buf text = {0};

	json_out_open(out, "track", '{');
	json_out_number(out, "flaky", track_is_flaky(track));
	json_out_number(out, "often_inconclusive", track_is_often_inconclusive(track));
	json_out_number(out, "total", (double)track->count);
	json_out_number(out, "reruns", (double)cost.reruns);
	json_out_number(out, "lost_verdicts", (double)cost.lost_verdicts);
	history_add_failing(&text, track);
	page_put_text(out, "failing", &text);
	json_out_number(out, "excuse_count", (double)track_excuses(track, &excused));
	page_put_line(out, "excuse", excused ? excused->excuse : NULL);
	history_add_excuses(&text, track);
	page_put_text(out, "excuses", &text);
	put_runs(out, track, first);
	json_out_open(out, "trends", '[');
	for (size_t i = 0; i < track->trend_count && i < TREND_LIMIT; i++)
		put_trend(out, track, &track->trends[i], first);
	json_out_close(out, ']');
	json_out_close(out, '}');
}
