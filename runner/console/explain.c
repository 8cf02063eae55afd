#include "console/explain.h"

#include "record/legible.h"
#include "script/expectation.h"

#include <math.h>
#include <string.h>

static void add_label(struct buf *out, const char *label)
{
	buf_printf(out, "  %-10s", label);
}

static void add_row(struct buf *out, const char *label, const char *text)
{
	if (text) {
		add_label(out, label);
		buf_printf(out, "%s\n", text);
	}
}

static void add_notes(struct buf *out, const struct strlist *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		add_row(out, "note", notes->items[i]);
}

struct line_form explain_form(const char *text)
{
	struct expectation line;
	struct error unused;

	if (expectation_parse(&line, text, &unused) < 0)
		return (struct line_form){0};
	struct line_form form = {.strict = line.relation == RELATION_LESS ||
					   line.relation == RELATION_GREATER,
				 .dimension = line.dimension};

	expectation_clear(&line);
	return form;
}

static void add_range(struct buf *out, double low, double high, enum dimension dimension,
		      bool strict)
{
	if (!isfinite(high))
		buf_printf(out, "%s %s", strict ? "over" : "at least",
			   quantity_text(low, dimension).text);
	else if (!isfinite(low))
		buf_printf(out, "%s %s", strict ? "under" : "at most",
			   quantity_text(high, dimension).text);
	else if (low == high)
		buf_printf(out, "exactly %s", quantity_text(low, dimension).text);
	else
		buf_printf(out, "%s to %s", quantity_text(low, dimension).text,
			   quantity_text(high, dimension).text);
}

static void add_estimate(struct buf *out, const char *label, struct estimate estimate,
			 enum dimension dimension, const char *suffix)
{
	if (!isfinite(estimate.value))
		return;
	add_label(out, label);
	buf_printf(out, "%s%s", quantity_text(estimate.value, dimension).text, suffix);
	if (isfinite(estimate.low) || isfinite(estimate.high)) {
		buf_add_text(out, " (interval ");
		add_range(out, estimate.low, estimate.high, dimension, false);
		buf_add_text(out, ")\n");
	} else {
		buf_add_text(out, " (too few samples for an interval)\n");
	}
}

static bool differs(double a, double b)
{
	return fabs(a - b) > 0.005 * fmin(fabs(a), fabs(b));
}

static void add_figures(struct buf *out, const struct finding *finding)
{
	struct estimate plain = finding->relative ? finding->ratio : finding->raw;
	struct estimate corrected = finding->corrected;

	add_estimate(out, "measured", finding->raw, finding->dimension, "");
	if (finding->relative) {
		add_row(out, "baseline", quantity_text(finding->baseline, finding->dimension).text);
		add_estimate(out, "ratio", finding->ratio, DIMENSION_COUNT, "");
	}
	if (finding->rests_on_correction || differs(corrected.value, plain.value) ||
	    differs(corrected.low, plain.low) || differs(corrected.high, plain.high))
		add_estimate(out, "corrected", corrected,
			     finding->relative ? DIMENSION_COUNT : finding->dimension,
			     " without interference");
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
	add_label(out, "samples");
	buf_printf(out, "%zu kept, %zu trimmed, %zu dropped", fates[FATE_KEPT], fates[FATE_TRIMMED],
		   fates[FATE_INVALID]);
	add_count(out, fates[FATE_SET_ASIDE], "set aside");
	add_count(out, disturbed, "disturbed");
	add_count(out, baseline, "of the baseline");
	add_count(out, fates[FATE_SUPERSEDED], "in earlier rounds");
	add_count(out, measurement->broken_records,
		  measurement->broken_records == 1 ? "broken record" : "broken records");
	buf_printf(out, " (%zu process%s, %u round%s)\n", measurement->launch_count,
		   measurement->launch_count == 1 ? "" : "es", measurement->rounds,
		   measurement->rounds == 1 ? "" : "s");
}

static void add_finding(struct buf *out, const char *file, const struct measurement *measurement,
			const struct finding *finding)
{
	if (file) {
		legible_add(out, file, CONTROLS_NONE);
		buf_printf(out, ":%u: ", finding->line);
	}
	buf_printf(out, "%s: %s\n", code_name(finding->code), finding->text);
	if (finding->measured) {
		add_label(out, "expected");
		add_range(out, finding->bound_low, finding->bound_high,
			  finding->relative ? DIMENSION_COUNT : finding->dimension,
			  explain_form(finding->text).strict);
		buf_add_text(out, finding->relative ? " x baseline\n" : "\n");
		add_figures(out, finding);
	}
	if (finding->sample_count || measurement->broken_records)
		add_fates(out, measurement, finding);
	if (finding->rests_on_correction)
		add_row(out, "note", "this verdict rests on the corrected figure");
	add_row(out, "cause", finding->cause);
	add_row(out, "remedy", finding->remedy);
	add_notes(out, &finding->notes);
	if (finding->measured && finding->code != CODE_PASS)
		explain_histogram(out, measurement, finding);
}

void explain_measurement(struct buf *out, const char *file, const struct measurement *measurement)
{
	for (size_t i = 0; i < measurement->finding_count; i++)
		add_finding(out, file, measurement, &measurement->findings[i]);
	add_notes(out, &measurement->notes);
}

static void add_value(struct buf *out, const struct finding *finding, double value)
{
	if (finding->relative)
		buf_printf(out, "%.4g x baseline", value);
	else
		buf_add_text(out, quantity_text(value, finding->dimension).text);
}

void explain_figure(struct buf *out, const struct finding *finding)
{
	if (!finding->measured) {
		buf_add_text(out, "not measured");
		return;
	}
	add_value(out, finding, finding_figure(finding).value);
	if (finding->rests_on_correction) {
		buf_add_text(out, ", corrected for interference from ");
		add_value(out, finding,
			  finding->relative ? finding->ratio.value : finding->raw.value);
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

static void add_remarks(struct buf *out, const struct result *result, const char *indent)
{
	for (size_t i = 0; i < result->attempt_count; i++)
		buf_printf(out, "%sattempt %zu failed: %s\n", indent, i + 1,
			   result->attempts[i].reason ? result->attempts[i].reason
						      : "no reason given");
	if (result->tally.runs) {
		buf_printf(out, "%sstress: ", indent);
		explain_tally(out, result->tally);
		buf_add_char(out, '\n');
	}
	for (size_t i = 0; i < result->warnings.count; i++)
		buf_printf(out, "%swarning: %s\n", indent, result->warnings.items[i]);
}

void explain_result(struct buf *out, const struct result *result, const char *file, const char *log)
{
	if (result->reason && !result_was_judged(result) && !(log && strstr(log, result->reason)))
		buf_printf(out, "%s\n", result->reason);
	for (size_t i = 0; i < result->measurement_count; i++)
		explain_measurement(out, file, &result->measurements[i]);
	add_remarks(out, result, "");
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

void explain_briefly(struct buf *out, const struct result *result)
{
	for (size_t i = 0; i < result->measurement_count; i++) {
		const struct measurement *measurement = &result->measurements[i];

		for (size_t j = 0; j < measurement->finding_count; j++) {
			const struct finding *finding = &measurement->findings[j];

			buf_printf(out, "  %s: ", finding->text);
			explain_figure(out, finding);
			buf_add_char(out, '\n');
			for (size_t k = 0; k < finding->notes.count; k++)
				buf_printf(out, "    note: %s\n", finding->notes.items[k]);
		}
		for (size_t k = 0; k < measurement->notes.count; k++)
			buf_printf(out, "    note: %s\n", measurement->notes.items[k]);
	}
	add_remarks(out, result, "  ");
}
