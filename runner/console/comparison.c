#include "console/comparison.h"

#include "base/digits.h"
#include "console/columns.h"
#include "console/explain.h"
#include "record/legible.h"

#include <stdlib.h>
#include <string.h>

/* From this ratio on, a factor reads better than a percentage. */
#define LARGE_RATIO 1.5

enum {
	CONSOLE_ROWS = 100
};

/* Without a finding, it is about a whole test. */
struct row {
	const struct result *result; /* NULL for a test that is gone */
	const struct measurement *measurement;
	const struct finding *finding;
	const char *gone_test;
	size_t place;
};

struct rows {
	struct row *items;
	size_t count;
};

static bool has_ratio(const struct finding *finding)
{
	return finding && finding->measured && finding->relative;
}

static enum code code_of(const struct row *row)
{
	return row->finding ? row->finding->code : row->result ? row->result->code : CODE_PASS;
}

static int urgency(const struct row *row)
{
	enum code code = code_of(row);

	if (code_is_failure(code) ||
	    (code == CODE_INCONCLUSIVE && !(row->finding && finding_estimate_holds(row->finding))))
		return 0;
	if (code != CODE_PASS)
		return 1;
	return has_ratio(row->finding) ? 2 : 3;
}

static double worsening(const struct row *row)
{
	double ratio = has_ratio(row->finding) ? finding_figure(row->finding).value : NAN;

	if (isnan(ratio))
		return -INFINITY;
	return finding_higher_is_better(row->finding) ? 1 / ratio : ratio;
}

static int worst_first(const void *a, const void *b)
{
	const struct row *first = a, *second = b;

	if (urgency(first) != urgency(second))
		return urgency(first) - urgency(second);
	if (worsening(first) != worsening(second))
		return worsening(first) > worsening(second) ? -1 : 1;
	return first->place < second->place ? -1 : 1;
}

static bool is_listed(const struct finding *finding)
{
	return finding->code != CODE_PASS ||
	       (!finding->against && (finding->relative || finding->presence));
}

static void add_row(struct rows *rows, struct row row)
{
	row.place = rows->count;
	*APPEND(rows->items, rows->count) = row;
}

static void add_rows_of(struct rows *rows, const struct result *result)
{
	for (size_t i = 0; i < result->measurement_count; i++) {
		const struct measurement *measurement = &result->measurements[i];

		for (size_t j = 0; j < measurement->finding_count; j++) {
			const struct finding *finding = &measurement->findings[j];

			if (measurement->compared
				    ? is_listed(finding) &&
					      !explain_is_redundant(measurement, finding)
				    : finding->code != CODE_PASS)
				add_row(rows, (struct row){result, measurement, finding, NULL, 0});
		}
	}
	if (result_ran(result) && !result_was_judged(result) &&
	    (code_is_failure(result->code) || (result->timing && result->code == CODE_UNSUPPORTED)))
		add_row(rows, (struct row){.result = result});
}

static const char *direction(const struct finding *finding, bool up)
{
	if (finding->dimension == DIMENSION_TIME || finding->dimension == DIMENSION_CYCLES)
		return up ? "slower" : "faster";
	if (dimension_is_rate(finding->dimension))
		return up ? "faster" : "slower";
	return up ? "more" : "less";
}

static void add_change(struct strlist *cells, const struct finding *finding)
{
	struct estimate ratio = finding_figure(finding);
	bool up = ratio.value > 1,
	     large = ratio.value >= LARGE_RATIO || ratio.value <= 1 / LARGE_RATIO;
	struct estimate factor =
		up ? ratio : (struct estimate){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
	bool clear = ratio.low > 1 || ratio.high < 1;

	if (!isfinite(factor.value) || ratio.value < 0)
		strlist_add(cells, direction(finding, finding->raw.value > finding->baseline));
	else if (large)
		strlist_adopt(cells, xasprintf("%.1f x %s", factor.value, direction(finding, up)));
	else if (clear)
		strlist_adopt(cells, xasprintf("%s %s", digits_percent(ratio.value - 1).text,
					       direction(finding, up)));
	else
		strlist_add(cells, digits_change(ratio.value - 1).text);
	if (!isfinite(factor.low) || !isfinite(factor.high) || ratio.low <= 0)
		strlist_add(cells, "open");
	else if (large)
		strlist_adopt(cells, xasprintf("%.2f to %.2f x", factor.low, factor.high));
	else
		strlist_adopt(cells, xasprintf("%s to %s", digits_change(ratio.low - 1).text,
					       digits_change(ratio.high - 1).text));
}

static void add_figures(struct strlist *cells, const struct measurement *measurement,
			const struct finding *finding)
{
	bool measured = finding && finding->measured,
	     paired = has_ratio(finding) && !finding->against && measurement->compared;

	strlist_add(cells, paired ? quantity_text(finding_divisor(measurement, finding),
						  finding->dimension)
					    .text
				  : "");
	strlist_add(cells, measured ? quantity_text(finding_own_figure(measurement, finding).value,
						    finding->dimension)
					      .text
				    : "");
	if (paired) {
		add_change(cells, finding);
		return;
	}
	strlist_add(cells, "");
	strlist_add(cells, "");
}

static const char *verdict_of(const struct row *row)
{
	const struct finding *finding = row->finding;

	if (row->gone_test || (finding && finding->presence == PRESENCE_GONE))
		return "gone";
	if (finding && finding->code == CODE_INCONCLUSIVE && finding->measured)
		return finding_estimate_holds(finding) ? "INCONCLUSIVE, likely PASS"
						       : "INCONCLUSIVE, likely FAIL";
	if (!finding || finding->code != CODE_PASS || finding_has_bounds(finding))
		return code_name(code_of(row));
	return finding->presence == PRESENCE_NEW ? "new" : "";
}

static void add_cells(struct strlist *cells, const struct row *row)
{
	const struct finding *finding = row->finding;
	const char *label = finding ? row->measurement->label : NULL;
	const char *metric = !finding ? "" : finding->implied ? finding->left : finding->text;

	strlist_adopt(cells, row->result ? result_name(row->result) : xstrdup(row->gone_test));
	strlist_adopt(cells, label ? xasprintf("%s [%s]", metric, label) : xstrdup(metric));
	add_figures(cells, row->measurement, finding);
	strlist_add(cells, verdict_of(row));
}

struct strlist comparison_cells(const struct run_record *run, size_t limit, size_t *left_out)
{
	const struct result **results = run_record_sorted(run);
	const struct strlist *gone = &run->comparison.gone_tests;
	struct strlist cells = {0};
	struct rows rows = {0};

	for (size_t i = 0; i < run->count; i++)
		add_rows_of(&rows, results[i]);
	for (size_t i = 0; i < gone->count; i++)
		add_row(&rows, (struct row){.gone_test = gone->items[i]});
	if (rows.count) {
		qsort(rows.items, rows.count, sizeof(*rows.items), worst_first);
		strlist_split(&cells, "Test Metric Old New Change Interval Verdict", " ");
	}
	/* What is new or gone comes last, and must not be crowded out by what has not changed. */
	size_t unpaired = 0;

	while (unpaired < rows.count && unpaired < limit / 4 &&
	       urgency(&rows.items[rows.count - 1 - unpaired]) == 3)
		unpaired++;
	for (size_t i = 0; i < rows.count; i++)
		if (i < limit - unpaired || i >= rows.count - unpaired)
			add_cells(&cells, &rows.items[i]);
	*left_out = rows.count > limit ? rows.count - limit : 0;
	free(rows.items);
	free(results);
	return cells;
}

char *comparison_caption(const struct comparison *comparison)
{
	const char *new_name = comparison->new_name ?: "", *caveat = "";

	if (comparison->stored)
		caveat = " They were not interleaved, so a change may be the machine's.";
	else if (strcmp(comparison->old_name, new_name) == 0)
		caveat = " Both sides are the same commit.";
	return xasprintf("Old: %s. New: %s.%s", comparison->old_name, new_name, caveat);
}

void comparison_add(struct buf *out, const struct run_record *run)
{
	if (!run->comparison.old_name)
		return;
	char *caption = comparison_caption(&run->comparison);
	size_t left_out;
	struct strlist cells = comparison_cells(run, CONSOLE_ROWS, &left_out);

	legible_line(out, "%s", caption);
	if (!cells.count)
		buf_add_text(out, "Nothing was measured.\n");
	columns_add(out, &cells, COMPARISON_SIDES);
	if (left_out)
		buf_printf(out, "  and %zu more; --csv has them all\n", left_out);
	strlist_clear(&cells);
	free(caption);
}
