/* A test, for the page. */
#include "console/explain.h"
#include "console/machine.h"
#include "record/legible.h"
#include "record/metrics.h"
#include "report/page.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Disturbed launches that are closer than this share of the run are drawn as one period. */
#define LEAST_GAP 0.002

/* The figure that decided the result, and the least headroom of all. */
static void put_gist(struct json_out *out, const struct result *result)
{
	const struct finding *decisive = NULL;
	double least = INFINITY;
	struct buf text = {0};

	for (size_t i = 0; i < result->measurement_count; i++) {
		for (size_t j = 0; j < result->measurements[i].finding_count; j++) {
			const struct finding *finding = &result->measurements[i].findings[j];

			if (!finding->measured)
				continue;
			least = fmin(least, headroom(finding_figure(finding).value,
						     finding->bound_low, finding->bound_high));
			if (finding->code == result->code &&
			    (!decisive || (finding_estimate_holds(decisive) &&
					   !finding_estimate_holds(finding))))
				decisive = finding;
		}
	}
	json_out_number(out, "headroom", fmax(least, -DBL_MAX));
	if (result->tally.runs) {
		explain_tally(&text, result->tally);
		buf_add_text(&text, " under stress");
	} else if (decisive && result_was_judged(result)) {
		legible_add(&text, decisive->left, CONTROLS_NONE);
		buf_add_char(&text, ' ');
		explain_value(&text, decisive, finding_figure(decisive).value);
		buf_add_text(&text, finding_has_bounds(decisive) ? ", expected " : "");
		explain_bounds(&text, decisive);
	}
	page_put_text(out, "gist", &text);
}

static void put_period(struct json_out *out, double start_s, double end_s, const char *what)
{
	json_out_open(out, NULL, '[');
	json_out_number(out, NULL, start_s);
	json_out_number(out, NULL, end_s);
	page_put_line(out, NULL, what);
	json_out_close(out, ']');
}

static bool *find_disturbed(const struct measurement *step)
{
	bool *disturbed = xcalloc(step->launch_count, sizeof(bool));

	for (size_t i = 0; i < step->finding_count; i++)
		for (size_t j = 0; j < step->findings[i].sample_count; j++)
			disturbed[step->findings[i].samples[j].launch] |=
				step->findings[i].samples[j].disturbed;
	return disturbed;
}

static void put_disturbed_launches(struct json_out *out, const struct measurement *step,
				   double gap_s)
{
	const struct launch *launches = step->launches;
	bool *disturbed = find_disturbed(step);

	for (size_t first = 0; first < step->launch_count; first++) {
		size_t last = first, count = 1;

		if (!disturbed[first] ||
		    !isfinite(launches[first].start_s + launches[first].wall_s))
			continue;
		for (size_t i = first + 1; i < step->launch_count; i++) {
			if (i > last + 1 &&
			    launches[i].start_s - launches[last].start_s - launches[last].wall_s >
				    gap_s)
				break;
			count += disturbed[i];
			last = disturbed[i] ? i : last;
		}
		char *what =
			xasprintf("%zu launch%s disturbed", count, count == 1 ? " was" : "es were");

		put_period(out, launches[first].start_s,
			   launches[last].start_s + launches[last].wall_s, what);
		free(what);
		first = last;
	}
	free(disturbed);
}

/* The first trial began with its test, or once that had its locks. */
static void put_disturbed_trial(struct json_out *out, const struct result *result)
{
	double start_s = result->wait_count && result->waits->start_s < result->start_s + 1e-3
				 ? result->waits->end_s
				 : result->start_s;
	double delay_s = result->time.attempts ? result->time.delayed_s : NAN;

	if (!result->trial_count || !((delay_s = fmax(delay_s, result->trials->delay_s)) > 0))
		return;
	char *what = xasprintf("its first attempt waited %s for a CPU",
			       quantity_text(delay_s, DIMENSION_TIME).text);

	put_period(out, start_s, start_s + result->trials->elapsed_s, what);
	free(what);
}

static void put_time_use(struct json_out *out, const struct time_use *time)
{
	if (!time->attempts)
		return;
	json_out_open(out, "time", '{');
	json_out_number(out, "running", time->running_s);
	json_out_number(out, "delayed", time->delayed_s);
	json_out_number(out, "sleeping", time->sleeping_s);
	json_out_number(out, "skipped", time->skipped_s);
	json_out_number(out, "repeating", time->repeating_s);
	json_out_close(out, '}');
}

static void put_trials(struct json_out *out, const struct result *result)
{
	if (!result->trial_count)
		return;
	json_out_open(out, "trials", '[');
	for (size_t i = 0; i < result->trial_count; i++) {
		json_out_open(out, NULL, '{');
		page_put_line(out, "arm", result->trials[i].arm);
		page_put_line(out, "reason", result->trials[i].reason);
		json_out_number(out, "elapsed", result->trials[i].elapsed_s);
		json_out_number(out, "delay", result->trials[i].delay_s);
		json_out_close(out, '}');
	}
	json_out_close(out, ']');
}

static void put_times(struct json_out *out, const struct result *result, double run_s)
{
	put_time_use(out, &result->time);
	json_out_open(out, "disturbed", '[');
	put_disturbed_trial(out, result);
	for (size_t i = 0; i < result->measurement_count; i++)
		put_disturbed_launches(out, &result->measurements[i], LEAST_GAP * run_s);
	json_out_close(out, ']');
	json_out_number(out, "start", result->start_s);
	json_out_number(out, "elapsed", result->elapsed_s);
	json_out_number(out, "host", result->host);
	json_out_open(out, "spans", '[');
	for (size_t i = 0; i < result->span_count; i++)
		put_period(out, result->spans[i].start_s, result->spans[i].end_s,
			   result->spans[i].cpus);
	json_out_close(out, ']');
	json_out_open(out, "waits", '[');
	for (size_t i = 0; i < result->wait_count; i++)
		put_period(out, result->waits[i].start_s, result->waits[i].end_s,
			   result->waits[i].awaited);
	json_out_close(out, ']');
}

static void put_texts(struct json_out *out, const struct result *result)
{
	struct buf text = {0};

	page_put_line(out, "file", legible_path(result->file));
	if (result->code != CODE_PASS)
		page_put_line(out, "reason", explain_reason(result));
	machine_add_test_line(&text, result);
	page_put_text(out, "load", &text);
	page_put_lines(out, "warnings", &result->warnings);
	json_out_text(out, "log", result->output);
	json_out_open(out, "attempts", '[');
	for (size_t i = 0; i < result->attempt_count; i++) {
		json_out_open(out, NULL, '{');
		page_put_line(out, "reason", result->attempts[i].reason);
		json_out_text(out, "log", result->attempts[i].output);
		json_out_close(out, '}');
	}
	json_out_close(out, ']');
	json_out_open(out, "own_metrics", '[');
	for (size_t i = 0; i < result->own_metric_count; i++) {
		page_put_line(out, NULL, result->own_metrics[i].name);
		page_put_line(out, NULL, result->own_metrics[i].json);
	}
	json_out_close(out, ']');
}

void page_put_test(struct page *page, const struct result *result)
{
	struct json_out *out = &page->out;
	char *name = result_name(result);
	const struct track *track =
		history_find(&page->history, page->run->hosts[result->host].fingerprint, name);

	json_out_open(out, NULL, '{');
	page_put_line(out, "suite", result->suite);
	page_put_line(out, "path", result->path);
	json_out_text(out, "code", code_name(result->code));
	for (size_t i = 0; i < page->rows.count; i++)
		if (summary_row_has(&page->rows.items[i], result, page->strictness))
			json_out_number(out, "group", (double)i);
	page_put_line(out, "standing", result_standing_reason(result, page->strictness));
	page_put_line(out, "own_code", result->own_code);
	json_out_number(out, "timing", result->timing);
	put_gist(out, result);
	put_times(out, result, page->run->elapsed_s);
	put_trials(out, result);
	put_texts(out, result);
	json_out_open(out, "steps", '[');
	for (size_t i = 0; i < result->measurement_count; i++)
		page_put_step(out, &result->measurements[i], page->plots);
	json_out_close(out, ']');
	if (track && track->count > 1)
		page_put_track(out, track, page->run->count);
	json_out_close(out, '}');
	free(name);
}
