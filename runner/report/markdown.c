/* A summary in GitHub's Markdown. The limits keep it under the 1 MiB that a step may write. */
#include "console/comparison.h"
#include "console/explain.h"
#include "console/machine.h"
#include "console/summary.h"
#include "record/legible.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	DETAILS_LIMIT = 30,
	DETAIL_BYTES = 4000,
	ROW_LIMIT = 200,
	PHRASE_BYTES = 400,
};

/* Appends at most `limit` bytes of text: its start or, if `tail`, its end. */
static void add_cut(struct buf *out, const char *text, size_t limit, bool tail, enum controls kept)
{
	size_t length = strlen(text), from = tail && length > limit ? length - limit : 0;
	size_t to = MIN(length, from + limit);

	while (from && (text[from] & 0xc0) == 0x80)
		from++;
	while (to > from && (text[to] & 0xc0) == 0x80)
		to--;

	char *part = xasprintf("%s%.*s%s", from ? "..." : "", (int)(MAX(to, from) - from),
			       text + from, to < length ? "..." : "");

	legible_add(out, part, kept);
	free(part);
}

static void put_phrase(FILE *file, const char *text)
{
	struct buf clean = {0};

	add_cut(&clean, text, PHRASE_BYTES, false, CONTROLS_NONE);
	for (const char *at = buf_text(&clean); *at; at++)
		fprintf(file, strchr("\\`*_[]<>|&~$#@", *at) ? "\\%c" : "%c", *at);
	buf_clear(&clean);
}

static void put_name(FILE *file, const struct result *result)
{
	char *name = result_name(result);

	put_phrase(file, name);
	free(name);
}

/* Indented, since no text can end such a block as it can a fenced one. */
static void put_block(FILE *file, const char *text, bool tail)
{
	struct buf clean = {0};

	add_cut(&clean, text, DETAIL_BYTES, tail, CONTROLS_LAYOUT);
	for (const char *line = buf_text(&clean); *line;) {
		size_t length = strcspn(line, "\r\n");

		fprintf(file, "    %.*s\n", (int)length, line);
		line += length;
		line += *line == '\r';
		line += *line == '\n';
	}
	fputs(clean.length ? "\n" : "", file);
	buf_clear(&clean);
}

static void put_counts(FILE *file, const struct report *report)
{
	const struct run_record *run = report->run;
	struct strlist warnings = summary_warnings(run, report->options->strictness);
	struct summary_rows rows = summary_count(run, report->options->strictness);

	fprintf(file, "\n## lull: %s", summary_verdict(run, report->options->strictness));
	if (run->shard_count)
		fprintf(file, " (shard %u of %u)", run->shard, run->shard_count);
	fprintf(file, "\n\n%zu test%s in %.2f s", run->count, run->count == 1 ? "" : "s",
		run->elapsed_s);
	for (size_t i = rows.count; i-- > 0;) {
		fputs(" \u00b7 ", file);
		put_phrase(file, rows.items[i].label);
		fprintf(file, ": **%zu**", rows.items[i].count);
	}
	free(rows.items);
	fputs("\n\n", file);
	for (size_t i = 0; i < warnings.count; i++) {
		fputs("> [!WARNING]\n> ", file);
		put_phrase(file, warnings.items[i]);
		fputs("\n\n", file);
	}
	strlist_clear(&warnings);
}

static void put_machines(FILE *file, const struct run_record *run)
{
	struct strlist remarks = machine_remarks(run);

	for (size_t i = 0; i < remarks.count && i < ROW_LIMIT; i++) {
		fputs("- ", file);
		put_phrase(file, remarks.items[i]);
		fputc('\n', file);
	}
	fputs(remarks.count ? "\n" : "", file);
	strlist_clear(&remarks);
}

static void put_detail(FILE *file, const struct result *result, struct strictness strictness)
{
	struct buf explanation = {0};

	fprintf(file, "#### %s: ", code_name(result->code));
	put_name(file, result);
	fputs("\n\n", file);
	explain_standing(&explanation, result, strictness);
	explain_result(&explanation, result, legible_path(result->file), NULL);
	machine_add_test_line(&explanation, result);
	put_block(file, buf_text(&explanation), false);
	if (result->output && !result->measurement_count)
		put_block(file, result->output, true);
	buf_clear(&explanation);
}

static void put_details(FILE *file, const struct report *report)
{
	size_t count = 0;
	struct strictness strictness = report->options->strictness;
	struct summary_rows rows = summary_count(report->run, strictness);

	for (size_t row = rows.count; row-- > 0;)
		for (size_t i = 0; i < report->count; i++)
			if (summary_is_notable(report->results[i], strictness) &&
			    summary_row_has(&rows.items[row], report->results[i], strictness) &&
			    count++ < DETAILS_LIMIT)
				put_detail(file, report->results[i], strictness);
	free(rows.items);
	if (count > DETAILS_LIMIT)
		fprintf(file, "%zu more did not pass; see the other reports.\n\n",
			count - DETAILS_LIMIT);
}

static void put_row(FILE *file, const struct result *result, const struct measurement *measurement,
		    const struct finding *finding)
{
	struct buf cell = {0};

	fputs("| ", file);
	put_name(file, result);
	fputs(" | ", file);
	explain_line(&cell, measurement, finding);
	put_phrase(file, cell.data);
	fputs(" | ", file);
	buf_truncate(&cell, 0);
	explain_figure(&cell, finding);
	put_phrase(file, cell.data);
	fputs(" | ", file);
	buf_truncate(&cell, 0);
	if (finding->measured)
		explain_margin(&cell, finding_figure(finding).value, finding->bound_low,
			       finding->bound_high);
	fputs(buf_text(&cell), file);
	fprintf(file, finding->code == CODE_PASS ? " | %s |\n" : " | **%s** |\n",
		code_name(finding->code));
	buf_clear(&cell);
}

static void put_table(FILE *file, const struct report *report)
{
	size_t rows = 0;

	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = report->results[i];

		for (size_t j = 0; j < result->measurement_count; j++) {
			struct listing listing = explain_listing(&result->measurements[j]);

			for (size_t k = 0; k < listing.count; k++) {
				if (!rows)
					fputs("| Test | Expectation | Measured | Margin | Result "
					      "|\n"
					      "|---|---|--:|--:|---|\n",
					      file);
				if (rows++ < ROW_LIMIT)
					put_row(file, result, &result->measurements[j],
						listing.findings[k]);
			}
			free(listing.findings);
		}
	}
	if (rows > ROW_LIMIT)
		fprintf(file, "\n%zu more expectations are in the other reports.\n",
			rows - ROW_LIMIT);
	fputs(rows ? "\n" : "", file);
}

static void put_comparison(FILE *file, const struct run_record *run)
{
	size_t columns = strlen(COMPARISON_SIDES), left_out;
	struct strlist cells = comparison_cells(run, ROW_LIMIT, &left_out);
	char *caption = comparison_caption(&run->comparison);

	fputc('\n', file);
	for (size_t i = 0; i < cells.count; i++) {
		fputs("| ", file);
		put_phrase(file, cells.items[i]);
		fputs((i + 1) % columns ? " " : " |\n", file);
		for (size_t j = 0; i + 1 == columns && j < columns; j++)
			fprintf(file, "|--%c%s", COMPARISON_SIDES[j] == 'r' ? ':' : '-',
				j == i ? "|\n" : "");
	}
	fputc('\n', file);
	if (left_out)
		fprintf(file, "%zu more rows are in the other reports. ", left_out);
	put_phrase(file, caption);
	fputc('\n', file);
	strlist_clear(&cells);
	free(caption);
}

void markdown_write(FILE *file, const struct report *report)
{
	if (report->run->comparison.old_name)
		put_comparison(file, report->run);
	put_counts(file, report);
	put_machines(file, report->run);
	put_details(file, report);
	if (!report->run->comparison.old_name)
		put_table(file, report);
}
