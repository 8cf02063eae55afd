#include "history/wording.h"

#include "base/digits.h"
#include "record/legible.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
	HASH_SHOWN = 12
};

static void add_time(struct buf *out, double time_unix_s)
{
	time_t whole = fabs(time_unix_s) < 1e12 ? (time_t)time_unix_s : 0;
	struct tm parts = {0};
	char text[48];

	gmtime_r(&whole, &parts);
	buf_add(out, text, strftime(text, sizeof(text), "%Y-%m-%d %H:%M UTC", &parts));
}

/* Only a hash is cut short: two tags may differ at their ends. */
static void add_revision(struct buf *out, const char *revision)
{
	if (strspn(revision, "0123456789abcdef") == strlen(revision))
		buf_printf(out, "%.*s", HASH_SHOWN, revision);
	else
		legible_add(out, revision, CONTROLS_NONE);
}

void history_add_when(struct buf *out, const struct past_run *run)
{
	add_time(out, run->time_unix_s);
	if (run->revision) {
		buf_add_text(out, " (");
		add_revision(out, run->revision);
		buf_add_char(out, ')');
	}
}

void history_add_figure(struct buf *out, const struct trend *trend, const struct trend_point *point)
{
	int digits = MAX(digits_between(point->value, point->bound_low, trend->dimension),
			 digits_between(point->value, point->bound_high, trend->dimension));
	const char *slash = strrchr(trend->key, '/');

	buf_add_text(out, digits_text(point->value, trend->dimension, digits).text);
	if (trend->is_ratio && slash) {
		buf_add_text(out, " x ");
		legible_add(out, slash + 1, CONTROLS_NONE);
	}
	if (isfinite(point->own))
		buf_printf(out, " (%s)", quantity_text(point->own, trend->own_dimension).text);
}

void history_add_change(struct buf *out, const struct track *track, const struct trend *trend,
			const struct change_point *change)
{
	size_t last_before = change->at - 1;

	while (!point_is_conclusive(&trend->points[last_before]))
		last_before--;
	const struct past_run *earlier = &track->runs[trend->points[last_before].run];
	const struct past_run *later = &track->runs[trend->points[change->at].run];
	double size = (change->after - change->before) / fabs(change->before);
	bool has_size = isfinite(size);

	buf_printf(out, "%s%s%s to %s%s on ", has_size ? digits_change(size).text : "",
		   has_size ? " (" : "from ",
		   digits_beside(change->before, change->after, trend->dimension).text,
		   digits_beside(change->after, change->before, trend->dimension).text,
		   has_size ? ")" : "");
	add_time(out, later->time_unix_s);
	if (earlier->revision && later->revision &&
	    strcmp(earlier->revision, later->revision) == 0) {
		buf_add_text(out, ", with no change of revision ");
		add_revision(out, later->revision);
	} else if (earlier->revision && later->revision) {
		buf_add_text(out, ", between ");
		add_revision(out, earlier->revision);
		buf_add_text(out, " and ");
		add_revision(out, later->revision);
	} else {
		buf_add_text(out, ", after the run of ");
		history_add_when(out, earlier);
	}
	if (change->slack)
		buf_printf(out, ", give or take %zu run%s", change->slack,
			   change->slack == 1 ? "" : "s");
}

void history_add_failing(struct buf *out, const struct track *track)
{
	size_t since = track_failing_since(track), passed = since;

	while (passed && track->runs[passed - 1].code == CODE_INCONCLUSIVE)
		passed--;
	if (since == track->count || !passed)
		return;
	buf_add_text(out, "failing since ");
	history_add_when(out, &track->runs[since]);
	buf_add_text(out, "; last passed ");
	history_add_when(out, &track->runs[passed - 1]);
}

void history_add_excuses(struct buf *out, const struct track *track)
{
	const struct past_run *last;
	size_t count = track_excuses(track, &last), runs = track->count - track_window(track);

	if (!last)
		return;
	buf_printf(out, "excused in %zu of %zu run%s, last on ", count, runs, runs == 1 ? "" : "s");
	history_add_when(out, last);
}
