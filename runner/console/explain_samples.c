/* A step's samples as text: a table of all of them, and a histogram. */
#include "console/explain_samples.h"
#include "base/digits.h"
#include "record/fields.h"
#include "record/line_form.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
	BIN_LIMIT = 8,
	BAR_WIDTH = 30,
	CELL_WIDTH = 10,
};

struct bin {
	double low, high; /* of the values in it */
	size_t kept, others;
};

/* Even bins over the kept samples, between one for all below them and one for all above, so that an
 * outlier cannot squeeze the rest into one row. */
struct histogram {
	bool corrected;
	double low, high, width;
	size_t count, tallest;
	struct bin bins[BIN_LIMIT + 2];
};

static bool is_charted(const struct measurement *measurement, const struct sample *sample)
{
	return sample->fate != FATE_INVALID && sample->fate != FATE_SUPERSEDED &&
	       isfinite(sample->value) && !measurement->launches[sample->launch].baseline;
}

static double value_of(const struct sample *sample, bool corrected)
{
	return corrected ? sample_corrected(sample) : sample->value;
}

static void choose_bins(struct histogram *histogram, const struct measurement *measurement,
			const struct finding *finding)
{
	double low = INFINITY, high = -INFINITY, kept = 0;
	bool corrected = finding_is_corrected(finding);

	for (size_t i = 0; i < finding->sample_count; i++) {
		const struct sample *sample = &finding->samples[i];

		if (is_charted(measurement, sample) && sample->fate == FATE_KEPT) {
			low = fmin(low, value_of(sample, corrected));
			high = fmax(high, value_of(sample, corrected));
			kept++;
		}
	}
	/* Labels have four digits, and a count has no fraction. */
	double finest = fmax(fabs(low), fabs(high)) * 1e-3;

	if (finding->dimension == DIMENSION_COUNT && low == floor(low) && high == floor(high))
		finest = fmax(finest, 1);
	*histogram = (struct histogram){.corrected = corrected, .low = low, .high = high};
	if (!isfinite(high - low))
		return;
	double most = fmin(BIN_LIMIT, ceil(sqrt(kept)));

	histogram->count = high > low ? (size_t)fmax(1, fmin(most, (high - low) / finest)) : 1;
	histogram->width = (high - low) / (double)histogram->count;
}

static void count_sample(struct histogram *histogram, const struct sample *sample)
{
	double value = value_of(sample, histogram->corrected);
	size_t index = value < histogram->low ? 0 : histogram->count + 1;

	if (value >= histogram->low && value <= histogram->high)
		index = 1 + (size_t)fmin((value - histogram->low) / histogram->width,
					 (double)histogram->count - 1);

	struct bin *bin = &histogram->bins[index];
	bool first = !bin->kept && !bin->others;

	bin->low = first ? value : fmin(bin->low, value);
	bin->high = first ? value : fmax(bin->high, value);
	if (sample->fate == FATE_KEPT)
		bin->kept++;
	else
		bin->others++;
	histogram->tallest = MAX(histogram->tallest, bin->kept + bin->others);
}

static void add_bar(struct buf *out, char mark, size_t count, size_t tallest)
{
	if (tallest > BAR_WIDTH)
		count = (count * BAR_WIDTH + tallest - 1) / tallest;
	while (count--)
		buf_add_char(out, mark);
}

struct quantity_text explain_sample_value(const struct finding *finding, double value)
{
	bool lower = fabs(value - finding->bound_low) < fabs(value - finding->bound_high);
	double bound = lower ? finding->bound_low : finding->bound_high;

	return digits_beside(value, finding->relative ? NAN : bound, finding->dimension);
}

void explain_histogram(struct buf *out, const struct measurement *measurement,
		       const struct finding *finding)
{
	struct histogram histogram;

	choose_bins(&histogram, measurement, finding);
	if (!histogram.count)
		return;
	for (size_t i = 0; i < finding->sample_count; i++)
		if (is_charted(measurement, &finding->samples[i]))
			count_sample(&histogram, &finding->samples[i]);
	buf_printf(out, "  histogram of the %s values (# kept, . left out)\n",
		   histogram.corrected ? "corrected" : "measured");
	for (size_t i = 0; i < histogram.count + 2; i++) {
		struct bin bin = histogram.bins[i];

		if (i >= 1 && i <= histogram.count) {
			bin.low = histogram.low + (double)(i - 1) * histogram.width;
			bin.high = bin.low + histogram.width;
		} else if (!bin.others) {
			continue;
		}
		struct quantity_text low = explain_sample_value(finding, bin.low);
		struct quantity_text high = explain_sample_value(finding, bin.high);
		bool wide = strcmp(low.text, high.text) != 0;

		buf_printf(out, "  %*s %2s %-*s %5zu |", CELL_WIDTH + 2, low.text, wide ? "to" : "",
			   CELL_WIDTH + 2, wide ? high.text : "", bin.kept + bin.others);
		add_bar(out, '#', bin.kept, histogram.tallest);
		add_bar(out, '.', bin.others, histogram.tallest);
		buf_add_char(out, '\n');
	}
}

static void add_cell(struct buf *out, int width, double value, enum dimension dimension)
{
	buf_printf(out, "  %*s", width,
		   isfinite(value) ? quantity_text(value, dimension).text : "-");
}

static int check_width(const struct measurement *measurement, size_t index)
{
	return MAX(CELL_WIDTH, (int)strnlen(measurement->validations.items[index], 80));
}

static void add_time(struct buf *out, const char *what, double seconds)
{
	if (seconds > 0)
		buf_printf(out, ", %s %s", what, quantity_text(seconds, DIMENSION_TIME).text);
}

/* Each starts with a comma. */
static void add_circumstances(struct buf *out, const struct launch *launch)
{
	if (launch->paced)
		buf_add_text(out, ", paced");
	if (!isnan(launch->private_s))
		buf_add_text(out, ", corrected clock");
	if (launch->several_tasks)
		buf_add_text(out, ", several tasks");
	if (launch->core_share < 0.95)
		buf_printf(out, ", core at %.0f%%", 100 * launch->core_share);
	if (launch->cache_share < 0.95)
		buf_printf(out, ", cache at %.0f%%", 100 * launch->cache_share);
	add_time(out, "throttled", launch->throttled_s);
	add_time(out, "stolen", launch->steal_s);
}

void explain_evidence(struct buf *out, const struct launch *launch)
{
	if (isfinite(launch->delay_s))
		buf_printf(out, "waited %s for a CPU",
			   quantity_text(launch->delay_s, DIMENSION_TIME).text);
	else
		buf_add_text(out, "its wait for a CPU is unknown");
	if (launch->involuntary_switches > 0)
		buf_printf(out, ", preempted %.0f time%s", launch->involuntary_switches,
			   launch->involuntary_switches == 1 ? "" : "s");
	if (launch->observer_delay_s > 0.01 * launch->wall_s)
		add_time(out, "its supervisor waited", launch->observer_delay_s);
	add_circumstances(out, launch);
}

static void add_sample(struct buf *out, const struct measurement *measurement,
		       const struct finding *finding, const struct sample *sample,
		       const enum dimension *check_dimensions)
{
	const struct launch *launch = &measurement->launches[sample->launch];

	buf_printf(out, "  %5u  %7u", launch->round, sample->launch + 1);
	add_cell(out, CELL_WIDTH, sample->value, finding->dimension);
	for (size_t i = 0; i < measurement->validations.count; i++)
		add_cell(out, check_width(measurement, i), sample->checks ? sample->checks[i] : NAN,
			 check_dimensions[i]);
	add_cell(out, CELL_WIDTH, sample_corrected(sample), finding->dimension);
	add_cell(out, CELL_WIDTH, launch->cpu_s, DIMENSION_TIME);
	add_cell(out, CELL_WIDTH, launch->delay_s, DIMENSION_TIME);
	add_cell(out, CELL_WIDTH, launch->involuntary_switches, DIMENSION_COUNT);
	buf_printf(out, "  %s%s%s", stored_fate(sample->fate),
		   sample->disturbed ? ", disturbed" : "", launch->baseline ? ", baseline" : "");
	add_circumstances(out, launch);
	buf_add_char(out, '\n');
}

void explain_samples(struct buf *out, const struct measurement *measurement)
{
	enum dimension check_dimensions[VALIDATION_LIMIT] = {0};

	for (size_t i = 0; i < measurement->validations.count; i++)
		check_dimensions[i] = line_form_read(measurement->validations.items[i]).dimension;
	for (size_t i = 0; i < measurement->finding_count; i++) {
		const struct finding *finding = &measurement->findings[i];

		if (!finding->sample_count)
			continue;
		buf_printf(out, "samples for %s\n  round  process  %*s", finding->text, CELL_WIDTH,
			   "value");
		for (size_t j = 0; j < measurement->validations.count; j++)
			buf_printf(out, "  %*s", CELL_WIDTH, measurement->validations.items[j]);
		buf_add_text(out, "   corrected         cpu       delay   preempted  fate\n");
		for (size_t j = 0; j < finding->sample_count; j++)
			add_sample(out, measurement, finding, &finding->samples[j],
				   check_dimensions);
	}
}
