/* One self-contained page: its data, with the scripts that draw it. */
#include "base/embed.h"
#include "console/explain.h"
#include "console/machine.h"
#include "console/summary.h"
#include "history/history.h"
#include "record/legible.h"
#include "record/metrics.h"
#include "report/formats.h"
#include "report/page_data.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

EMBED(page_markup, "runner/report/page/body.html");
EMBED(page_style, "runner/report/page/style.css");
EMBED(page_format_script, "runner/report/page/format.js");
EMBED(page_explorer_script, "runner/report/page/explorer.js");
EMBED(page_charts_script, "runner/report/page/charts.js");
EMBED(page_timeline_script, "runner/report/page/timeline.js");
EMBED(page_detail_script, "runner/report/page/detail.js");
EMBED(page_view_script, "runner/report/page/view.js");
EMBED(page_main_script, "runner/report/page/main.js");

struct page {
	struct json_out out;
	const struct run_record *run;
	struct history history;
	struct plot_counts plots;
	struct summary_rows rows;
	struct strictness strictness;
};

void page_put_text(struct json_out *out, const char *key, struct buf *text)
{
	if (text->length || !key)
		json_out_text(out, key, buf_text(text));
	buf_clear(text);
}

void page_put_line(struct json_out *out, const char *key, const char *text)
{
	struct buf line = {0};

	legible_add(&line, text ? text : "", CONTROLS_NONE);
	page_put_text(out, key, &line);
}

void page_put_lines(struct json_out *out, const char *key, const struct strlist *lines)
{
	json_out_open(out, key, '[');
	for (size_t i = 0; i < lines->count; i++)
		page_put_line(out, NULL, lines->items[i]);
	json_out_close(out, ']');
}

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
			if (!decisive && finding->code == result->code && result_was_judged(result))
				decisive = finding;
		}
	}
	json_out_number(out, "headroom", fmax(least, -DBL_MAX));
	if (result->tally.runs) {
		explain_tally(&text, result->tally);
		buf_add_text(&text, " under stress");
	} else if (decisive) {
		legible_add(&text, decisive->left, CONTROLS_NONE);
		buf_add_char(&text, ' ');
		explain_value(&text, decisive, finding_figure(decisive).value);
		buf_add_text(&text, finding_has_bounds(decisive) ? ", expected " : "");
		explain_bounds(&text, decisive);
	}
	page_put_text(out, "gist", &text);
}

static void put_stretch(struct json_out *out, double start_s, double end_s, const char *what)
{
	json_out_open(out, NULL, '[');
	json_out_number(out, NULL, start_s);
	json_out_number(out, NULL, end_s);
	page_put_line(out, NULL, what);
	json_out_close(out, ']');
}

static void put_times(struct json_out *out, const struct result *result)
{
	json_out_number(out, "start", result->start_s);
	json_out_number(out, "elapsed", result->elapsed_s);
	json_out_number(out, "host", result->host);
	json_out_open(out, "spans", '[');
	for (size_t i = 0; i < result->span_count; i++)
		put_stretch(out, result->spans[i].start_s, result->spans[i].end_s,
			    result->spans[i].cpus);
	json_out_close(out, ']');
	json_out_open(out, "waits", '[');
	for (size_t i = 0; i < result->wait_count; i++)
		put_stretch(out, result->waits[i].start_s, result->waits[i].end_s,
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

static void put_test(struct page *page, const struct result *result)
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
	json_out_text(out, "standing", result_standing_reason(result, page->strictness));
	page_put_line(out, "own_code", result->own_code);
	json_out_number(out, "timing", result->timing);
	put_gist(out, result);
	put_times(out, result);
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

static void put_run(struct json_out *out, const struct run_record *run, struct summary_rows rows,
		    struct strictness strictness)
{
	struct strlist warnings = summary_warnings(run, strictness), remarks = machine_remarks(run);

	json_out_text(out, "verdict", summary_verdict(run, strictness));
	json_out_number(out, "started", run->started_unix_s);
	json_out_number(out, "elapsed", run->elapsed_s);
	json_out_number(out, "jobs", run->jobs);
	json_out_number(out, "shard", run->shard);
	json_out_number(out, "shard_count", run->shard_count);
	page_put_line(out, "revision", run->revision);
	page_put_lines(out, "warnings", &warnings);
	page_put_lines(out, "machine", &remarks);
	json_out_open(out, "hosts", '[');
	for (size_t i = 0; i < run->host_count; i++) {
		json_out_open(out, NULL, '{');
		page_put_line(out, "name", run->hosts[i].name);
		page_put_line(out, "cpu_model", run->hosts[i].cpu_model);
		json_out_number(out, "cpus", run->hosts[i].cpus);
		json_out_close(out, '}');
	}
	json_out_close(out, ']');
	json_out_open(out, "groups", '[');
	for (size_t i = 0; i < rows.count; i++) {
		json_out_open(out, NULL, '{');
		json_out_text(out, "code", code_name(rows.items[i].code));
		page_put_line(out, "label", rows.items[i].label);
		json_out_number(out, "fails", rows.items[i].fails);
		json_out_close(out, '}');
	}
	json_out_close(out, ']');
	strlist_clear(&remarks);
	strlist_clear(&warnings);
}

static void load_history(struct history *history, const char *path)
{
	struct stat status;
	FILE *file = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re")
										 : NULL;

	if (file) {
		history_read(history, file);
		fclose(file);
	}
}

void html_write(FILE *file, const struct report *report)
{
	struct page page = {.out = {.file = file, .in_html = true},
			    .run = report->run,
			    .rows = summary_count(report->run, report->options->strictness),
			    .strictness = report->options->strictness};

	load_history(&page.history, report->options->history);
	for (size_t i = 0; i < report->count; i++)
		page_count_plots(&page.plots, report->results[i]);
	fprintf(file, "%s<style>\n%s</style>\n", page_markup, page_style);
	fputs("<script type=\"application/json\" id=\"report\">", file);
	json_out_open(&page.out, NULL, '{');
	put_run(&page.out, report->run, page.rows, page.strictness);
	json_out_open(&page.out, "tests", '[');
	for (size_t i = 0; i < report->count; i++)
		put_test(&page, report->results[i]);
	json_out_close(&page.out, ']');
	json_out_close(&page.out, '}');
	json_out_end(&page.out);
	fprintf(file, "</script>\n<script>\n\"use strict\";\n%s%s%s%s%s%s%s</script>\n",
		page_format_script, page_explorer_script, page_charts_script, page_timeline_script,
		page_detail_script, page_view_script, page_main_script);
	history_clear(&page.history);
	free(page.rows.items);
}
