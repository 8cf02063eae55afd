#include "console/explain.h"

#include "base/digits.h"
#include "console/columns.h"
#include "console/explain_samples.h"
#include "record/legible.h"
#include "record/line_form.h"
#include "record/metrics.h"
#include "script/expectation.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	LISTED_LIMIT = EXPECTATION_LIMIT /* of a step's findings that passed */
};

static enum dimension judged_dimension(const struct finding *finding)
{
	return finding->relative ? DIMENSION_COUNT : finding->dimension;
}

static int digits_for(const struct finding *finding, double value)
{
	enum dimension dimension = judged_dimension(finding);

	return MAX(digits_between(value, finding->bound_low, dimension),
		   digits_between(value, finding->bound_high, dimension));
}

static void add_range(struct buf *out, double low, double high, enum dimension dimension,
		      int digits, bool strict)
{
	struct quantity_text from = digits_text(low, dimension, digits);
	struct quantity_text to = digits_text(high, dimension, digits);

	if (!isfinite(high))
		buf_printf(out, "%s %s", strict ? "over" : "at least", from.text);
	else if (!isfinite(low))
		buf_printf(out, "%s %s", strict ? "under" : "at most", to.text);
	else if (low == high)
		buf_printf(out, "exactly %s", from.text);
	else
		buf_printf(out, "%s to %s", from.text, to.text);
}

static void add_multiple(struct buf *out, const struct finding *finding)
{
	if (finding->relative) {
		buf_add_text(out, " x ");
		legible_add(out, finding->against ? finding->against : "baseline", CONTROLS_NONE);
	}
}

void explain_bounds(struct buf *out, const struct finding *finding)
{
	if (!finding_has_bounds(finding))
		return;
	add_range(out, finding->bound_low, finding->bound_high, judged_dimension(finding),
		  digits_for(finding, finding_figure(finding).value),
		  line_form_read(finding->text).strict);
	add_multiple(out, finding);
}

void explain_value(struct buf *out, const struct finding *finding, double value)
{
	buf_add_text(
		out,
		digits_text(value, judged_dimension(finding), digits_for(finding, value)).text);
	add_multiple(out, finding);
}

void explain_margin(struct buf *out, double value, double bound_low, double bound_high)
{
	double room = headroom(value, bound_low, bound_high);

	if (room > 0)
		buf_printf(out, "%s headroom", digits_percent(room).text);
	else if (room == 0)
		buf_add_text(out, "at the bound");
	else if (room < 0)
		buf_printf(out, "%s%s%s the bound", isfinite(room) ? digits_percent(room).text : "",
			   isfinite(room) ? " " : "", value > bound_high ? "over" : "short of");
}

/* Makes a row of the text, if there is any, and empties it. */
static void end_row(struct strlist *rows, const char *label, struct buf *text)
{
	if (text->length) {
		strlist_add(rows, label);
		strlist_adopt(rows, buf_detach(text));
	}
}

static void put_row(struct strlist *rows, const char *label, const char *text)
{
	if (text) {
		strlist_add(rows, label);
		strlist_add(rows, text);
	}
}

static void add_interval(struct buf *out, struct estimate estimate, enum dimension dimension,
			 int digits)
{
	if (isfinite(estimate.low) || isfinite(estimate.high)) {
		buf_add_text(out, " (interval ");
		add_range(out, estimate.low, estimate.high, dimension, digits, false);
		buf_add_char(out, ')');
	} else {
		buf_add_text(out, " (too few samples for an interval)");
	}
}

static void add_judged(struct buf *out, const struct finding *finding, struct estimate estimate,
		       const char *suffix)
{
	if (!isfinite(estimate.value))
		return;
	int digits = MAX(digits_for(finding, estimate.low), digits_for(finding, estimate.high));

	explain_value(out, finding, estimate.value);
	buf_add_text(out, suffix);
	add_interval(out, estimate, judged_dimension(finding),
		     MAX(digits, digits_for(finding, estimate.value)));
}

static void add_sides(struct buf *out, const struct measurement *measurement,
		      const struct finding *finding)
{
	double own = finding_own_figure(measurement, finding).value;
	double divisor = finding_divisor(measurement, finding);

	buf_printf(out, "%s, against %s", quantity_text(divisor, finding->dimension).text,
		   quantity_text(own, finding->dimension).text);
	if (own != finding->raw.value || divisor != finding->baseline)
		buf_printf(out, " (with interference, %s against %s)",
			   quantity_text(finding->baseline, finding->dimension).text,
			   quantity_text(finding->raw.value, finding->dimension).text);
}

static void put_figures(struct strlist *rows, const struct measurement *measurement,
			const struct finding *finding)
{
	struct estimate figure = finding_figure(finding);
	bool corrected = finding_is_corrected(finding);
	struct buf text = {0};

	explain_bounds(&text, finding);
	end_row(rows, "expected", &text);
	add_judged(&text, finding, figure, corrected ? " without interference" : "");
	end_row(rows, corrected ? "corrected" : "measured", &text);
	explain_margin(&text, figure.value, finding->bound_low, finding->bound_high);
	end_row(rows, "margin", &text);
	if (corrected)
		add_judged(&text, finding, finding_raw_figure(finding), " with interference");
	end_row(rows, "raw", &text);
	if (finding->relative && isfinite(finding->raw.value))
		add_sides(&text, measurement, finding);
	end_row(rows, finding->against ? "divisor" : "baseline", &text);
}

static void add_count(struct buf *out, size_t count, const char *what)
{
	if (count)
		buf_printf(out, "; %zu %s", count, what);
}

static void add_fates(struct buf *out, const struct measurement *measurement,
		      const struct finding *finding)
{
	size_t fates[FATE_COUNT] = {0}, disturbed = 0, baseline = 0;

	for (size_t i = 0; i < finding->sample_count; i++) {
		const struct sample *sample = &finding->samples[i];
		bool current = sample->fate != FATE_SUPERSEDED;

		if (measurement->launches[sample->launch].baseline) {
			baseline += current;
			continue;
		}
		fates[sample->fate]++;
		disturbed += current && sample->disturbed;
	}
	buf_printf(out, "%zu kept, %zu trimmed, %zu dropped", fates[FATE_KEPT], fates[FATE_TRIMMED],
		   fates[FATE_INVALID]);
	add_count(out, fates[FATE_LEFT_OUT], "left out");
	add_count(out, disturbed, "disturbed");
	add_count(out, baseline, "of the baseline");
	add_count(out, fates[FATE_SUPERSEDED], "in other rounds");
	add_count(out, measurement->broken_records,
		  measurement->broken_records == 1 ? "broken record" : "broken records");
	buf_printf(out, " (%zu process%s, %u round%s)", measurement->launch_count,
		   measurement->launch_count == 1 ? "" : "es", measurement->rounds,
		   measurement->rounds == 1 ? "" : "s");
}

struct strlist explain_rows(const struct measurement *measurement, const struct finding *finding)
{
	struct strlist rows = {0};
	struct buf text = {0};

	if (finding->measured)
		put_figures(&rows, measurement, finding);
	if (finding->sample_count || measurement->broken_records)
		add_fates(&text, measurement, finding);
	end_row(&rows, "samples", &text);
	if (finding->rests_on_correction)
		put_row(&rows, "note", "this verdict rests on the corrected figure");
	put_row(&rows, "cause", finding->cause);
	put_row(&rows, "remedy", finding->remedy);
	for (size_t i = 0; i < finding->notes.count; i++)
		put_row(&rows, "note", finding->notes.items[i]);
	return rows;
}

void explain_line(struct buf *out, const struct measurement *measurement,
		  const struct finding *finding)
{
	legible_add(out, finding->text, CONTROLS_NONE);
	if (measurement->label) {
		buf_add_text(out, " [");
		legible_add(out, measurement->label, CONTROLS_NONE);
		buf_add_char(out, ']');
	}
}

static int severity(const struct finding *finding)
{
	if (finding->code == CODE_INCONCLUSIVE)
		return finding_estimate_holds(finding) ? 1 : 2;
	return finding->code == CODE_PASS ? 0 : 3;
}

bool explain_is_redundant(const struct measurement *measurement, const struct finding *finding)
{
	const char *dot = strrchr(finding->metric, '.');

	if (!finding->implied || !dot || !isalpha((unsigned char)dot[1]))
		return false;
	size_t length = dot - finding->metric;

	for (const struct finding *at = finding; at > measurement->findings;) {
		if (strncmp((--at)->metric, finding->metric, length) != 0)
			break;
		if (!at->metric[length])
			return severity(finding) <= severity(at);
	}
	return false;
}

struct listing explain_listing(const struct measurement *measurement)
{
	struct listing listing = {
		.findings = xcalloc(measurement->finding_count, sizeof(const struct finding *))};
	size_t passes = 0;
	bool stated = false;

	for (size_t i = 0; i < measurement->finding_count; i++)
		stated |= !measurement->findings[i].implied;
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *finding = &measurement->findings[i];

		if (finding->code == CODE_PASS ? finding->implied && stated
					       : explain_is_redundant(measurement, finding))
			continue;
		if (finding->code == CODE_PASS && passes++ >= LISTED_LIMIT)
			listing.left_out++;
		else
			listing.findings[listing.count++] = finding;
	}
	return listing;
}

static void end_listing(struct buf *out, struct listing listing)
{
	if (listing.left_out)
		buf_printf(out, "  and %zu more that passed\n", listing.left_out);
	free(listing.findings);
}

static void add_finding(struct buf *out, const char *file, const struct measurement *measurement,
			const struct finding *finding)
{
	struct strlist rows = explain_rows(measurement, finding);

	if (file) {
		legible_add(out, file, CONTROLS_NONE);
		buf_printf(out, ":%u: ", finding->line);
	}
	buf_printf(out, "%s: ", code_name(finding->code));
	explain_line(out, measurement, finding);
	buf_add_char(out, '\n');
	for (size_t i = 0; i < rows.count; i += 2)
		legible_line(out, "  %-10s%s", rows.items[i], rows.items[i + 1]);
	if (finding->sample_count && finding->code != CODE_PASS)
		explain_histogram(out, measurement, finding);
	strlist_clear(&rows);
}

/* For each finding: file and line, what was expected and measured, the samples' fates, cause,
 * remedy and notes, and a histogram unless it passed. */
static void add_measurement(struct buf *out, const char *file,
			    const struct measurement *measurement)
{
	struct listing listing = explain_listing(measurement);

	for (size_t i = 0; i < listing.count; i++)
		if (!measurement->compared || listing.findings[i]->code != CODE_PASS)
			add_finding(out, file, measurement, listing.findings[i]);
	end_listing(out, listing);
	for (size_t i = 0; i < measurement->notes.count; i++)
		legible_line(out, "  %-10s%s", "note", measurement->notes.items[i]);
}

void explain_figure(struct buf *out, const struct finding *finding)
{
	if (!finding->measured) {
		buf_add_text(out, "not measured");
		return;
	}
	explain_value(out, finding, finding_figure(finding).value);
	if (finding_is_corrected(finding)) {
		buf_add_text(out, ", corrected for interference from ");
		explain_value(out, finding, finding_raw_figure(finding).value);
	}
}

void explain_tally(struct buf *out, struct tally tally)
{
	buf_printf(out, "%u of %u runs failed (%.1f%%)", tally.failed, tally.runs,
		   100.0 * tally.failed / tally.runs);
	if (tally.inconclusive)
		buf_printf(out, ", %u inconclusive", tally.inconclusive);
	if (tally.flaky)
		buf_printf(out, ", %u passed with retry", tally.flaky);
}

const char *explain_reason(const struct result *result)
{
	static const char *const plain[CODE_COUNT] = {
		[CODE_SKIPPED] = "the run ended before this test did",
		[CODE_EXCLUDED] = "not selected",
		[CODE_FLAKYPASS] = "passed after a failed attempt",
		[CODE_XFAIL] = "failed as expected",
		[CODE_XPASS] = "passed, but was expected to fail",
	};

	if (result->reason)
		return result->reason;
	return plain[result->code] ? plain[result->code] : code_name(result->code);
}

void explain_standing(struct buf *out, const struct result *result, struct strictness strictness)
{
	const char *reason = result_standing_reason(result, strictness);

	if (reason)
		legible_line(out, "%s", reason);
}

static void add_trials(struct buf *out, const struct result *result)
{
	struct strlist cells = {0};

	if (!result->trial_count)
		return;
	buf_add_text(out, "the experiment:\n");
	for (size_t i = 0; i < result->trial_count; i++) {
		const struct trial *trial = &result->trials[i];

		strlist_adopt(&cells, xasprintf("%zu", i + 1));
		strlist_add(&cells, trial->arm);
		strlist_adopt(
			&cells,
			isfinite(trial->delay_s)
				? xasprintf("delay %s",
					    quantity_text(trial->delay_s, DIMENSION_TIME).text)
				: xstrdup(""));
		strlist_adopt(&cells, trial->reason ? xasprintf("failed: %s", trial->reason)
						    : xstrdup("passed"));
	}
	columns_add(out, &cells, "rlll");
	strlist_clear(&cells);
}

static void add_remarks(struct buf *out, const struct result *result, const char *indent)
{
	for (size_t i = 0; i < result->attempt_count; i++)
		legible_line(out, "%sattempt %zu failed: %s", indent, i + 1,
			     result->attempts[i].reason ?: "no reason given");
	if (result->tally.runs) {
		buf_printf(out, "%sstress: ", indent);
		explain_tally(out, result->tally);
		buf_add_char(out, '\n');
	}
	for (size_t i = 0; i < result->warnings.count; i++)
		legible_line(out, "%swarning: %s", indent, result->warnings.items[i]);
}

void explain_result(struct buf *out, const struct result *result, const char *file, const char *log)
{
	if (result->reason && !result_was_judged(result) && !(log && strstr(log, result->reason)))
		legible_line(out, "%s", result->reason);
	for (size_t i = 0; i < result->measurement_count; i++)
		add_measurement(out, file, &result->measurements[i]);
	add_remarks(out, result, "");
	add_trials(out, result);
}

void explain_after_log(struct buf *out, const struct result *result, const char *file)
{
	size_t log_end = out->length;

	if (result->output && *result->output)
		buf_add_text(out, out->data[log_end - 1] == '\n' ? "\n" : "\n\n");

	size_t start = out->length;

	explain_result(out, result, file, result->output);
	if (out->length == start)
		buf_truncate(out, log_end);
}

static void add_brief_notes(struct buf *out, const struct strlist *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		legible_line(out, "    note: %s", notes->items[i]);
}

void explain_briefly(struct buf *out, const struct result *result)
{
	if (result->code == CODE_FLAKYPASS && result->reason)
		legible_line(out, "  %s", result->reason);
	for (size_t i = 0; i < result->measurement_count; i++) {
		const struct measurement *measurement = &result->measurements[i];
		/* A comparison has a table of its own. */
		struct listing listing =
			measurement->compared ? (struct listing){0} : explain_listing(measurement);

		for (size_t j = 0; j < listing.count; j++) {
			buf_add_text(out, "  ");
			explain_line(out, measurement, listing.findings[j]);
			buf_add_text(out, ": ");
			explain_figure(out, listing.findings[j]);
			buf_add_char(out, '\n');
			add_brief_notes(out, &listing.findings[j]->notes);
		}
		end_listing(out, listing);
		add_brief_notes(out, &measurement->notes);
	}
	add_remarks(out, result, "  ");
}
