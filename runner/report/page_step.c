/* A step, for the page. */
#include "console/explain.h"
#include "console/explain_samples.h"
#include "record/fields.h"
#include "record/legible.h"
#include "record/line_form.h"
#include "report/page.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* The most samples that are plotted. */
enum {
	FINDING_SAMPLES = 1000,
	STEP_SAMPLES = 4000,
	PAGE_SAMPLES = 30000, /* for the findings that passed, and as many for the others */
	LEAST_SAMPLES = 10,
};

struct plot {
	const struct measurement *step;
	const struct finding *finding;
	bool corrected;
	double unit; /* what is plotted as 1: the baseline's figure, for a ratio */
	enum dimension check_dimensions[VALIDATION_LIMIT];
};

static double plotted(const struct plot *plot, const struct sample *sample)
{
	return (plot->corrected ? sample_corrected(sample) : sample->value) / plot->unit;
}

static bool is_baseline(const struct plot *plot, const struct sample *sample)
{
	return plot->step->launches[sample->launch].baseline;
}

/* A comparison also leaves the baseline's samples with findings that do not use them. */
static bool is_plotted(const struct plot *plot, const struct sample *sample)
{
	return isfinite(plotted(plot, sample)) &&
	       (!is_baseline(plot, sample) || (plot->finding->relative && !plot->finding->against));
}

static const char *mark_of(const struct plot *plot, const struct sample *sample)
{
	if (is_baseline(plot, sample))
		return sample->fate == FATE_KEPT ? "baseline" : "unused";
	if (sample->fate == FATE_SUPERSEDED)
		return "earlier";
	return sample->fate == FATE_KEPT || sample->fate == FATE_TRIMMED ? stored_fate(sample->fate)
									 : "dropped";
}

static void describe(struct buf *out, const struct plot *plot, size_t index)
{
	static const char *const fates[FATE_COUNT] = {"kept", "trimmed", "dropped", "left out",
						      "of another round"};
	const struct sample *sample = &plot->finding->samples[index];
	const struct launch *launch = &plot->step->launches[sample->launch];
	enum dimension dimension = plot->finding->dimension;
	double value = plot->corrected ? sample_corrected(sample) : sample->value;

	buf_add_text(out, explain_sample_value(plot->finding, value).text);
	if (value != sample->value)
		buf_printf(out, ", corrected from %s",
			   quantity_text(sample->value, dimension).text);
	buf_printf(out, ": %s%s%s\nSample %zu, process %u, round %u: ", fates[sample->fate],
		   launch->baseline ? ", baseline" : "", sample->disturbed ? ", disturbed" : "",
		   index + 1, sample->launch + 1, launch->round);
	explain_evidence(out, launch);
	for (size_t i = 0; sample->checks && i < plot->step->validations.count; i++) {
		buf_add_char(out, '\n');
		legible_add(out, plot->step->validations.items[i], CONTROLS_NONE);
		buf_printf(
			out, ": %s",
			isfinite(sample->checks[i])
				? quantity_text(sample->checks[i], plot->check_dimensions[i]).text
				: "unknown");
	}
}

static void put_sample(struct json_out *out, const struct plot *plot, size_t index)
{
	const struct sample *sample = &plot->finding->samples[index];
	struct buf text = {0};

	describe(&text, plot, index);
	json_out_open(out, NULL, '[');
	json_out_number(out, NULL, (double)index);
	json_out_number(out, NULL, plotted(plot, sample));
	json_out_text(out, NULL, mark_of(plot, sample));
	json_out_number(out, NULL, sample->disturbed);
	page_put_text(out, NULL, &text);
	json_out_close(out, ']');
}

/* One from each stride, and the two extremes. The place in the stride varies, or a pattern in the
 * samples, such as the turns of a baseline, could hide a whole kind of them. */
static void put_samples(struct json_out *out, const struct plot *plot, size_t limit)
{
	const struct finding *finding = plot->finding;
	size_t stride = (finding->sample_count + limit - 1) / limit, lowest = 0, highest = 0;

	for (size_t i = 0; i < finding->sample_count; i++) {
		double value = plotted(plot, &finding->samples[i]);

		lowest = value < plotted(plot, &finding->samples[lowest]) ? i : lowest;
		highest = value > plotted(plot, &finding->samples[highest]) ? i : highest;
	}
	json_out_open(out, "samples", '[');
	for (size_t i = 0; i < finding->sample_count; i++) {
		uint32_t scattered = (uint32_t)(i / stride) * 2654435761U;
		bool chosen = i % stride == (uint64_t)scattered * stride >> 32;

		if ((chosen || i == lowest || i == highest) &&
		    is_plotted(plot, &finding->samples[i]))
			put_sample(out, plot, i);
	}
	json_out_close(out, ']');
}

/* The figure and the trimming go by corrected samples, which the first release did not store. */
static bool uses_corrected(const struct measurement *step, const struct finding *finding)
{
	for (size_t i = 0; i < finding->sample_count; i++)
		if (fabs(finding->samples[i].corrected - finding->samples[i].value) > 0)
			return true;
	return finding_is_corrected(finding) ||
	       (finding->relative && fabs(finding_divisor(step, finding) - finding->baseline) > 0);
}

static void put_plot(struct json_out *out, const struct measurement *step,
		     const struct finding *finding, size_t limit)
{
	double divisor = finding->relative ? finding_divisor(step, finding) : NAN;
	struct plot plot = {step, finding, .corrected = uses_corrected(step, finding)};
	/* A spread is not on the scale of its samples. */
	bool level = finding->measured && line_form_read(finding->text).statistic != STAT_STDDEV;
	bool as_ratio = level && isnormal(divisor);

	for (size_t i = 0; i < step->validations.count; i++)
		plot.check_dimensions[i] = line_form_read(step->validations.items[i]).dimension;
	plot.unit = as_ratio ? divisor : 1;
	json_out_open(out, "plot", '{');
	json_out_text(out, "dimension", as_ratio ? "ratio" : dimension_name(finding->dimension));
	json_out_number(out, "corrected", plot.corrected);
	json_out_number(out, "total", (double)finding->sample_count);
	if (level && as_ratio == finding->relative) {
		json_out_number(out, "figure", finding_figure(finding).value);
		json_out_number(out, "bound_low", finding->bound_low);
		json_out_number(out, "bound_high", finding->bound_high);
	}
	put_samples(out, &plot, limit);
	json_out_close(out, '}');
}

static void put_finding(struct json_out *out, const struct measurement *step,
			const struct finding *finding, size_t limit)
{
	struct strlist rows = explain_rows(step, finding);
	struct buf text = {0};

	json_out_open(out, NULL, '{');
	json_out_number(out, "line", finding->line);
	explain_line(&text, step, finding);
	page_put_text(out, "text", &text);
	page_put_line(out, "left", finding->left);
	json_out_text(out, "code", code_name(finding->code));
	page_put_lines(out, "rows", &rows);
	if (finding->measured) {
		json_out_number(out, "value", finding_figure(finding).value);
		json_out_text(out, "dimension",
			      finding->relative ? "ratio" : dimension_name(finding->dimension));
		explain_value(&text, finding, finding_figure(finding).value);
		page_put_text(out, "figure", &text);
	}
	if (finding->sample_count && limit >= LEAST_SAMPLES)
		put_plot(out, step, finding, limit);
	json_out_close(out, '}');
	strlist_clear(&rows);
}

void page_count_plots(struct plot_counts *counts, const struct result *result)
{
	for (size_t i = 0; i < result->measurement_count; i++) {
		struct listing listing = explain_listing(&result->measurements[i]);

		for (size_t j = 0; j < listing.count; j++)
			if (listing.findings[j]->sample_count)
				++*(listing.findings[j]->code == CODE_PASS ? &counts->passed
									   : &counts->others);
		free(listing.findings);
	}
}

void page_put_step(struct json_out *out, const struct measurement *step, struct plot_counts counts)
{
	struct listing listing = explain_listing(step);

	json_out_open(out, NULL, '{');
	json_out_number(out, "line", step->line);
	json_out_text(out, "command", step->command);
	json_out_text(out, "baseline", step->baseline);
	page_put_line(out, "variable", step->variable);
	page_put_line(out, "point", step->point);
	page_put_lines(out, "notes", &step->notes);
	json_out_number(out, "left_out", (double)listing.left_out);
	json_out_open(out, "findings", '[');
	for (size_t i = 0; i < listing.count; i++) {
		const struct finding *finding = listing.findings[i];
		size_t sharers = finding->code == CODE_PASS ? counts.passed : counts.others;
		size_t limit =
			MIN(FINDING_SAMPLES, MAX(STEP_SAMPLES / listing.count, LEAST_SAMPLES));

		put_finding(out, step, finding, MIN(limit, PAGE_SAMPLES / MAX(sharers, 1)));
	}
	json_out_close(out, ']');
	json_out_close(out, '}');
	free(listing.findings);
}
