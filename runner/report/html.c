/* One self-contained page: the JSON report and the trends, with the scripts that draw them. */
#include "base/embed.h"
#include "console/explain.h"
#include "console/summary.h"
#include "history/history.h"
#include "report/formats.h"

#include <stdlib.h>
#include <sys/stat.h>

EMBED(page_markup, "runner/report/page/body.html");
EMBED(page_style, "runner/report/page/style.css");
EMBED(page_format_script, "runner/report/page/format.js");
EMBED(page_charts_script, "runner/report/page/charts.js");
EMBED(page_detail_script, "runner/report/page/detail.js");
EMBED(page_main_script, "runner/report/page/main.js");

static void put_trend(struct json_out *out, const struct trend *trend)
{
	json_out_open(out, NULL, '{');
	json_out_text(out, "key", trend->key);
	json_out_text(out, "dimension", dimension_name(trend->dimension));
	json_out_open(out, "points", '[');
	for (size_t i = 0; i < trend->count; i++) {
		const struct trend_point *point = &trend->points[i];

		json_out_open(out, NULL, '{');
		json_out_number(out, "time", point->time_unix_s);
		json_out_number(out, "value", point->figure.value);
		json_out_number(out, "bound_low", point->bound_low);
		json_out_number(out, "bound_high", point->bound_high);
		json_out_text(out, "code", code_name(point->code));
		json_out_text(out, "revision", point->revision);
		json_out_close(out, '}');
	}
	json_out_close(out, ']');
	json_out_close(out, '}');
}

static void put_track(struct json_out *out, const struct track *track)
{
	json_out_open(out, NULL, '{');
	json_out_text(out, "name", track->name);
	json_out_text(out, "machine", track->machine);
	json_out_number(out, "flaky", track_is_flaky(track));
	json_out_number(out, "often_inconclusive", track_is_often_inconclusive(track));
	json_out_open(out, "codes", '[');
	for (size_t i = 0; i < track->count; i++)
		json_out_text(out, NULL, code_name(track->codes[i]));
	json_out_close(out, ']');
	json_out_open(out, "trends", '[');
	for (size_t i = 0; i < track->trend_count; i++)
		put_trend(out, &track->trends[i]);
	json_out_close(out, ']');
	json_out_close(out, '}');
}

static void put_tracks(struct json_out *out, const struct report *report)
{
	const char *path = report->options->history;
	struct stat status;
	FILE *file = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re")
										 : NULL;
	struct history history = {0};

	if (file) {
		history_read(&history, file);
		fclose(file);
	}
	json_out_open(out, "tracks", '[');
	for (size_t i = 0; history.count && i < report->count; i++) {
		const struct result *result = report->results[i];
		char *name = result_name(result);
		const struct track *track =
			history_find(&history, report->run->hosts[result->host].fingerprint, name);

		if (track && track->count > 1)
			put_track(out, track);
		free(name);
	}
	json_out_close(out, ']');
	history_clear(&history);
}

static void put_form(struct json_out *out, const char *text)
{
	struct line_form form = explain_form(text);

	json_out_open(out, NULL, '{');
	json_out_text(out, "text", text);
	json_out_number(out, "strict", form.strict);
	json_out_text(out, "dimension", dimension_name(form.dimension));
	json_out_close(out, '}');
}

static void put_forms(struct json_out *out, const struct result *result)
{
	for (size_t i = 0; i < result->measurement_count; i++) {
		const struct measurement *step = &result->measurements[i];

		for (size_t j = 0; j < step->finding_count; j++)
			put_form(out, step->findings[j].text);
		for (size_t j = 0; j < step->validations.count; j++)
			put_form(out, step->validations.items[j]);
	}
}

/* What the page would otherwise have to work out a second time. */
static void put_summary(struct json_out *out, const struct report *report)
{
	struct strictness strictness = report->options->strictness;
	struct strlist warnings = summary_warnings(report->run, strictness);

	json_out_open(out, NULL, '{');
	json_out_text(out, "verdict", summary_verdict(report->run, strictness));
	json_out_open(out, "warnings", '[');
	for (size_t i = 0; i < warnings.count; i++)
		json_out_text(out, NULL, warnings.items[i]);
	json_out_close(out, ']');
	json_out_open(out, "codes", '[');
	for (enum code code = 0; code < CODE_COUNT; code++) {
		json_out_open(out, NULL, '{');
		json_out_text(out, "name", code_name(code));
		json_out_text(out, "label", summary_label(code));
		json_out_number(out, "fails",
				result_fails(&(struct result){.code = code}, strictness));
		json_out_close(out, '}');
	}
	json_out_close(out, ']');
	json_out_open(out, "forms", '[');
	for (size_t i = 0; i < report->run->count; i++)
		put_forms(out, &report->run->results[i]);
	json_out_close(out, ']');
	put_tracks(out, report);
	json_out_close(out, '}');
	json_out_end(out);
	strlist_clear(&warnings);
}

void html_write(FILE *file, const struct report *report)
{
	struct json_out out = {.file = file, .in_html = true};

	fprintf(file, "%s<style>\n%s</style>\n", page_markup, page_style);
	fputs("<script type=\"application/json\" id=\"report\">", file);
	json_put_run(&out, report);
	fputs("</script>\n<script type=\"application/json\" id=\"summary\">", file);
	put_summary(&out, report);
	fprintf(file, "</script>\n<script>\n\"use strict\";\n%s%s%s%s</script>\n",
		page_format_script, page_charts_script, page_detail_script, page_main_script);
}
