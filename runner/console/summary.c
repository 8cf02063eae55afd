#include "console/summary.h"

#include "console/explain.h"
#include "console/machine.h"
#include "record/legible.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define RULE "--------------------------------------------------------------------------\n"

enum {
	SLOWEST_SHOWN = 20,
	STOPPED_SHOWN = 3,
	LONG_SLEEP_S = 3, /* of a run's wall time */
	BAR_WIDTH = 40,
	TIME_BIN_LIMIT = 25,
};

static const char *const labels[CODE_COUNT] = {
	[CODE_SKIPPED] = "Skipped",
	[CODE_EXCLUDED] = "Excluded",
	[CODE_UNSUPPORTED] = "Unsupported",
	[CODE_PASS] = "Passed",
	[CODE_FLAKYPASS] = "Passed With Retry",
	[CODE_XFAIL] = "Expectedly Failed",
	[CODE_INCONCLUSIVE] = "Inconclusive",
	[CODE_UNRESOLVED] = "Unresolved",
	[CODE_TIMEOUT] = "Timed Out",
	[CODE_FAIL] = "Failed",
	[CODE_XPASS] = "Unexpectedly Passed",
};

void summary_paint(struct buf *out, bool colour, enum code code, const char *text)
{
	const char *style = "2";

	if (code_is_failure(code))
		style = "1;31";
	else if (code == CODE_INCONCLUSIVE || code == CODE_FLAKYPASS)
		style = "1;33";
	else if (code == CODE_PASS || code == CODE_XFAIL)
		style = "32";
	if (colour)
		buf_printf(out, "\033[%sm%s\033[0m", style, text);
	else
		buf_add_text(out, text);
}

bool summary_is_notable(const struct result *result, struct strictness strictness)
{
	return result_fails(result, strictness) || result->code == CODE_INCONCLUSIVE ||
	       result_was_stopped(result) || (result->code == CODE_FLAKYPASS && result->timing) ||
	       result_is_excused(result);
}

const char *summary_verdict(const struct run_record *run, struct strictness strictness)
{
	if (run_record_fails(run, strictness))
		return "failed";
	for (size_t i = 0; i < run->count; i++)
		if (run->results[i].code == CODE_INCONCLUSIVE)
			return "inconclusive";
	return "passed";
}

static void add_name(struct buf *out, const struct result *result, bool as_path)
{
	char *name =
		as_path && result->file ? xstrdup(legible_path(result->file)) : result_name(result);

	legible_add(out, name, CONTROLS_NONE);
	free(name);
}

static char *describe_cut(const struct run_record *run)
{
	struct buf text = {0};
	size_t stopped = 0, skipped = 0;

	buf_printf(&text, "the run was cut short (%s)", run->cut_short);
	for (size_t i = 0; i < run->count; i++) {
		const struct result *result = &run->results[i];

		if (!result_was_stopped(result)) {
			skipped += result->code == CODE_SKIPPED;
		} else if (stopped++ < STOPPED_SHOWN) {
			buf_add_text(&text, stopped == 1 ? "; stopped while running: " : ", ");
			add_name(&text, result, false);
			buf_printf(&text, " after %s",
				   quantity_text(result->elapsed_s, DIMENSION_TIME).text);
		}
	}
	if (stopped > STOPPED_SHOWN)
		buf_printf(&text, " and %zu more", stopped - STOPPED_SHOWN);
	if (skipped || !stopped)
		buf_printf(&text, "; %zu test%s not run", skipped,
			   skipped == 1 ? " was" : "s were");
	buf_add_char(&text, '.');
	return buf_detach(&text);
}

struct strlist summary_warnings(const struct run_record *run, struct strictness strictness)
{
	struct strlist warnings = {0};
	size_t judged = 0, inconclusive = 0;

	for (size_t i = 0; i < run->count; i++) {
		const struct result *result = &run->results[i];

		judged += result->timing && result->code > CODE_UNSUPPORTED;
		inconclusive += result->timing && result->code == CODE_INCONCLUSIVE;
	}
	if (inconclusive && inconclusive == judged && strictness.inconclusive == UNDECIDED_PASSES)
		strlist_adopt(&warnings,
			      xasprintf("every timing test (%zu) was inconclusive, so with "
					"--inconclusive=pass this run checked no timing. Run `lull "
					"doctor` for the cause.",
					inconclusive));
	if (run->cut_short)
		strlist_adopt(&warnings, describe_cut(run));
	return warnings;
}

static int compare_slowest_first(const void *a, const void *b)
{
	const struct result *left = *(const struct result *const *)a;
	const struct result *right = *(const struct result *const *)b;

	if (left->elapsed_s != right->elapsed_s)
		return left->elapsed_s < right->elapsed_s ? 1 : -1;
	return result_compare(left, right);
}

/* Bins of a round width: 1, 2 or 5 times a power of ten. */
static void add_time_histogram(struct buf *out, const struct result **slowest, size_t count)
{
	double longest_s = slowest[0]->elapsed_s;
	double width_s = pow(10, floor(log10(longest_s)) - 1);
	size_t bins[TIME_BIN_LIMIT] = {0};

	width_s *= longest_s < 20 * width_s ? 1 : longest_s < 40 * width_s ? 2 : 5;

	int decimals = (int)fmax(0, ceil(-log10(width_s) - 1e-9));
	int top = (int)fmin(longest_s / width_s, TIME_BIN_LIMIT - 1);
	int digits = snprintf(NULL, 0, "%.*f", decimals, (top + 1) * width_s);

	for (size_t i = 0; i < count; i++)
		bins[(int)fmin(slowest[i]->elapsed_s / width_s, top)]++;
	buf_printf(out, "\nTests Times:\n" RULE "[%-*s] :: [%-*s] :: [Count]\n" RULE,
		   2 * digits + 3, "Range", BAR_WIDTH, "Percentage");
	for (int i = top; i >= 0; i--)
		buf_printf(out, "[%*.*fs,%*.*fs) :: [%-*.*s] :: [%*zu/%zu]\n", digits, decimals,
			   i * width_s, digits, decimals, (i + 1) * width_s, BAR_WIDTH,
			   (int)(BAR_WIDTH * bins[i] / count), STARS STARS,
			   snprintf(NULL, 0, "%zu", count), bins[i], count);
	buf_add_text(out, RULE);
}

static void add_times(struct buf *out, const struct run_record *run)
{
	const struct result **slowest = xcalloc(run->count, sizeof(const struct result *));
	size_t count = 0;

	for (size_t i = 0; i < run->count; i++)
		if (run->results[i].elapsed_s >= 1e-9)
			slowest[count++] = &run->results[i];
	if (count) {
		qsort(slowest, count, sizeof(const struct result *), compare_slowest_first);
		buf_add_text(out, "Slowest Tests:\n" RULE);
		for (size_t i = 0; i < count && i < SLOWEST_SHOWN; i++) {
			buf_printf(out, "%.2fs: ", slowest[i]->elapsed_s);
			add_name(out, slowest[i], false);
			buf_add_char(out, '\n');
		}
		add_time_histogram(out, slowest, count);
	}
	free(slowest);
}

static struct summary_row row_of(const struct result *result, struct strictness strictness)
{
	struct summary_row row = {result->code, result_fails(result, strictness),
				  labels[result->code], 0};

	if (result->own_label && result_code_name(result) == result->own_code)
		row.label = result->own_label;
	else if (row.code == CODE_INCONCLUSIVE && row.fails)
		row.label = "Inconclusive And Failing";
	return row;
}

static int compare_rows(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;

	if (a->fails != b->fails)
		return a->fails - b->fails;
	return a->code != b->code ? (int)a->code - (int)b->code : strcmp(a->label, b->label);
}

bool summary_row_has(const struct summary_row *row, const struct result *result,
		     struct strictness strictness)
{
	if (result->code != row->code)
		return false;
	struct summary_row own = row_of(result, strictness);

	return compare_rows(&own, row) == 0;
}

struct summary_rows summary_count(const struct run_record *run, struct strictness strictness)
{
	struct summary_rows rows = {0};

	for (size_t i = 0; i < run->count; i++) {
		const struct result *result = &run->results[i];
		size_t at = 0;

		while (at < rows.count && !summary_row_has(&rows.items[at], result, strictness))
			at++;
		if (at == rows.count)
			*APPEND(rows.items, rows.count) = row_of(result, strictness);
		rows.items[at].count++;
	}
	if (rows.count)
		qsort(rows.items, rows.count, sizeof(*rows.items), compare_rows);
	return rows;
}

static bool is_named(const struct summary_row *row)
{
	return row->fails || row->code == CODE_INCONCLUSIVE;
}

static void add_lists(struct buf *out, const struct run_record *run, struct summary_rows rows,
		      const struct console_options *options)
{
	const struct result **sorted = NULL;

	for (size_t at = 0; at < rows.count; at++) {
		const struct summary_row *row = &rows.items[at];

		if (!options->listed[row->code] && !is_named(row))
			continue;
		if (!sorted)
			sorted = run_record_sorted(run);
		buf_printf(out, STARS "\n%s Tests (%zu):\n", row->label, row->count);
		for (size_t i = 0; i < run->count; i++) {
			if (!summary_row_has(row, sorted[i], options->strictness))
				continue;
			buf_add_text(out, "  ");
			add_name(out, sorted[i], options->relative_paths);
			buf_add_char(out, '\n');
		}
		buf_add_char(out, '\n');
	}
	free(sorted);
}

static void add_failure_rates(struct buf *out, const struct run_record *run)
{
	const struct result **sorted = run_record_sorted(run);

	buf_add_text(out, STARS "\nFailure Rates Under Stress:\n");
	for (size_t i = 0; i < run->count; i++) {
		if (!sorted[i]->tally.runs)
			continue;
		buf_add_text(out, "  ");
		add_name(out, sorted[i], false);
		buf_add_text(out, ": ");
		explain_tally(out, sorted[i]->tally);
		buf_add_char(out, '\n');
	}
	buf_add_char(out, '\n');
	free(sorted);
}

static void add_sleeps(struct buf *out, const struct run_record *run, bool skips_sleeps)
{
	double total_s = 0, sleeping_s = 0, skipped_s = 0;

	for (size_t i = 0; i < run->count; i++) {
		const struct result *result = &run->results[i];

		total_s += result->elapsed_s;
		skipped_s += result->time.skipped_s;
		if (!result->timing && result->time.sleeping_s > 0)
			sleeping_s += result->time.sleeping_s;
	}
	double share = sleeping_s / total_s;

	if (skipped_s > 0)
		buf_printf(out, "Skipped Sleeps: %.2fs\n", skipped_s);
	else if (!skips_sleeps && share > 0.5 && share * run->elapsed_s >= LONG_SLEEP_S)
		buf_printf(out,
			   "The tests were asleep for %.0f%% of their time; --skip-sleeps may save "
			   "much of that.\n",
			   100 * share);
}

static void add_counts(struct buf *out, const struct run_record *run, struct summary_rows rows,
		       const struct console_options *options, bool colour)
{
	bool terse = options->quiet || options->terse_summary;
	int label_width = 0, count_width = 0;

	if (!terse) {
		buf_printf(out, "\nTesting Time: %.2fs\n", run->elapsed_s);
		add_sleeps(out, run, options->skips_sleeps);
	}
	buf_printf(out, "\nTotal Discovered Tests: %zu\n", run->count);
	for (size_t at = 0; at < rows.count; at++) {
		struct summary_row *row = &rows.items[at];

		if (terse && !is_named(row))
			row->count = 0;
		if (row->count) {
			label_width = MAX(label_width, (int)strlen(row->label));
			count_width = MAX(count_width, snprintf(NULL, 0, "%zu", row->count));
		}
	}
	for (size_t at = 0; at < rows.count; at++) {
		const struct summary_row *row = &rows.items[at];

		if (!row->count)
			continue;
		buf_add_text(out, "  ");
		summary_paint(out, colour, row->fails ? CODE_FAIL : row->code, row->label);
		buf_printf(out, "%*s: %*zu (%.2f%%)\n", label_width - (int)strlen(row->label), "",
			   count_width, row->count,
			   100.0 * (double)row->count / (double)run->count);
	}
}

void summary_add(struct buf *out, const struct run_record *run,
		 const struct console_options *options, bool colour)
{
	struct strlist warnings = summary_warnings(run, options->strictness);
	struct summary_rows rows = summary_count(run, options->strictness);
	bool stressed = false;

	for (size_t i = 0; i < run->count; i++)
		stressed |= run->results[i].tally.runs > 0;
	if (options->time_tests)
		add_times(out, run);
	if (stressed)
		add_failure_rates(out, run);
	add_lists(out, run, rows, options);
	if (!options->quiet && !options->terse_summary)
		machine_add_summary(out, run);
	add_counts(out, run, rows, options, colour);
	free(rows.items);
	for (size_t i = 0; i < warnings.count; i++) {
		buf_add_char(out, '\n');
		summary_paint(out, colour, CODE_INCONCLUSIVE, "*** WARNING:");
		buf_printf(out, " %s\n", warnings.items[i]);
	}
	strlist_clear(&warnings);
}
