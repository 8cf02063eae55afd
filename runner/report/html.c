/* One self-contained page: its data, with the scripts that draw it. */
#include "base/embed.h"
#include "console/comparison.h"
#include "console/machine.h"
#include "judge/constants.h"
#include "report/formats.h"
#include "report/page.h"

#include <stdlib.h>
#include <sys/stat.h>

EMBED(page_markup, "runner/report/page/body.html");
EMBED(page_style, "runner/report/page/style.css");
EMBED(page_format_script, "runner/report/page/format.js");
EMBED(page_explorer_script, "runner/report/page/explorer.js");
EMBED(page_charts_script, "runner/report/page/charts.js");
EMBED(page_timeline_script, "runner/report/page/timeline.js");
EMBED(page_detail_script, "runner/report/page/detail.js");
EMBED(page_answers_script, "runner/report/page/answers.js");
EMBED(page_view_script, "runner/report/page/view.js");
EMBED(page_main_script, "runner/report/page/main.js");

enum {
	COMPARISON_ROWS = 2000
};

static void put_comparison(struct json_out *out, const struct run_record *run)
{
	size_t left_out;
	struct strlist cells = comparison_cells(run, COMPARISON_ROWS, &left_out);
	char *caption = comparison_caption(&run->comparison);
	char *confidence = xasprintf("Each end of an interval holds with at least %g%% confidence.",
				     100 * (1 - ERROR_RATE));

	json_out_open(out, "comparison", '{');
	page_put_line(out, "caption", caption);
	json_out_text(out, "confidence", confidence);
	json_out_text(out, "sides", COMPARISON_SIDES);
	page_put_lines(out, "cells", &cells);
	json_out_number(out, "left_out", (double)left_out);
	json_out_close(out, '}');
	strlist_clear(&cells);
	free(confidence);
	free(caption);
}

static void put_host(struct json_out *out, const struct host *host)
{
	json_out_open(out, NULL, '{');
	page_put_line(out, "name", host->name);
	page_put_line(out, "cpu_model", host->cpu_model);
	json_out_number(out, "cpus", host->cpus);
	json_out_number(out, "usable_cpus", host->load.cpus);
	json_out_open(out, "periods", '[');
	for (size_t i = 0; i < host->period_count; i++) {
		json_out_open(out, NULL, '[');
		json_out_number(out, NULL, host->periods[i].start_s);
		json_out_number(out, NULL, host->periods[i].end_s);
		json_out_number(out, NULL, host->periods[i].foreign_cpus);
		json_out_number(out, NULL, host->periods[i].own_cpus);
		json_out_close(out, ']');
	}
	json_out_close(out, ']');
	json_out_close(out, '}');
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
	for (size_t i = 0; i < run->host_count; i++)
		put_host(out, &run->hosts[i]);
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
	if (run->comparison.old_name)
		put_comparison(out, run);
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
		page_put_test(&page, report->results[i]);
	json_out_close(&page.out, ']');
	json_out_close(&page.out, '}');
	json_out_end(&page.out);
	fprintf(file, "</script>\n<script>\n\"use strict\";\n%s%s%s%s%s%s%s%s</script>\n",
		page_format_script, page_explorer_script, page_charts_script, page_timeline_script,
		page_detail_script, page_answers_script, page_view_script, page_main_script);
	history_clear(&page.history);
	free(page.rows.items);
}
