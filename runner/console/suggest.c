#include "console/suggest.h"

#include "console/explain.h"
#include "console/summary.h"
#include "record/legible.h"

#include <math.h>
#include <stdlib.h>

/* The room left beyond the observed range and its own width, as a fraction of the figure. A ratio
 * needs less, since a change in the machine's speed cancels out of it. */
#define MARGIN 0.2
#define NARROW_MARGIN 0.05

/* `rounder` is ceil, floor or round. It is not swayed by the last bits of a product. */
static double to_digits(double value, int digits, double (*rounder)(double))
{
	double step = pow(10, floor(log10(fabs(value))) + 1 - digits);

	return value != 0 ? rounder(round(value / step * 1e6) / 1e6) * step : 0;
}

static void add_bound(struct buf *out, const struct observed *observed, double value,
		      double (*rounder)(double))
{
	struct quantity_text shown = quantity_text(value, observed->dimension);
	char *unit;
	double scaled = strtod(shown.text, &unit);

	if (observed->is_ratio)
		buf_printf(out, "%.15g x baseline", to_digits(value, 3, rounder));
	else
		buf_printf(out, "%.15g%s", to_digits(scaled, rounder == round ? 4 : 2, rounder),
			   unit + (*unit == ' '));
}

/* Today's target stays if the figure is near it: it is usually what the test asked for. */
static void add_band(struct buf *out, const struct observed *observed)
{
	double width = observed->high - observed->low, middle = observed->low + width / 2;
	double target = (observed->bound_low + observed->bound_high) / 2;

	if (width == 0 && observed->dimension == DIMENSION_COUNT && !observed->is_ratio) {
		buf_printf(out, "%.15g", middle);
		return;
	}
	if (!(fabs(target - middle) <= 0.1 * fabs(middle)))
		target = to_digits(middle, 3, round);

	double reach = fabs(target - middle) + 1.5 * width;

	add_bound(out, observed, target, round);
	buf_add_text(out, " +- ");
	if (target != 0)
		buf_printf(out, "%.0f%%",
			   ceil(100 * (reach / fabs(target) + NARROW_MARGIN) - 1e-9));
	else
		add_bound(out, observed, reach, ceil);
}

void suggest_line(struct buf *out, const struct observed *observed)
{
	double margin = observed->is_ratio ? NARROW_MARGIN : MARGIN;
	double width = observed->high - observed->low;

	buf_add_text(out, "EXPECT: ");
	legible_add(out, observed->left, CONTROLS_NONE);
	if (!isfinite(observed->bound_low)) {
		buf_add_text(out, " <= ");
		add_bound(out, observed, observed->high + width + margin * fabs(observed->high),
			  ceil);
	} else if (!isfinite(observed->bound_high)) {
		double bound = observed->low - width - margin * fabs(observed->low);

		buf_add_text(out, " >= ");
		add_bound(out, observed,
			  observed->low >= 0 ? fmax(bound, observed->low / 2) : bound, floor);
	} else {
		buf_add_text(out, " == ");
		add_band(out, observed);
	}
	buf_add_char(out, '\n');
}

struct spread {
	double low, high;
	size_t count, disturbed;
};

static struct spread spread_of(const struct measurement *measurement, const struct finding *finding)
{
	struct spread spread = {.low = INFINITY, .high = -INFINITY};

	for (size_t i = 0; i < finding->sample_count; i++) {
		const struct sample *sample = &finding->samples[i];

		if (sample->fate == FATE_KEPT && !measurement->launches[sample->launch].baseline) {
			spread.low = fmin(spread.low, sample->value);
			spread.high = fmax(spread.high, sample->value);
			spread.count++;
			spread.disturbed += sample->disturbed;
		}
	}
	return spread;
}

static void add_proposal(struct buf *out, const struct result *result,
			 const struct measurement *measurement, const struct finding *finding)
{
	struct estimate figure = finding_figure(finding);
	struct spread spread = spread_of(measurement, finding);
	struct observed observed = {
		.left = finding->left,
		.dimension = finding->relative ? DIMENSION_COUNT : finding->dimension,
		.is_ratio = finding->relative,
		.bound_low = finding->bound_low,
		.bound_high = finding->bound_high,
		.low = figure.low,
		.high = figure.high,
	};

	/* An extreme, or a figure from few samples, has no interval to go by. */
	if (!isfinite(figure.high - figure.low) || figure.high <= figure.low) {
		double reach =
			spread.count && !finding->relative ? (spread.high - spread.low) / 2 : 0;

		observed.low = figure.value - reach;
		observed.high = figure.value + reach;
	}
	buf_add_text(out, "  ");
	if (result->file) {
		legible_add(out, legible_path(result->file), CONTROLS_NONE);
		buf_printf(out, ":%u: ", finding->line);
	}
	buf_printf(out, "%s measured ", finding->text);
	explain_figure(out, finding);
	if (2 * spread.disturbed > spread.count)
		buf_add_text(out, " (most samples were disturbed: repeat this on an idle machine)");
	buf_add_text(out, "\n    ");
	suggest_line(out, &observed);
}

void suggest_for_run(struct buf *out, const struct run_record *run)
{
	const struct result **sorted = run_record_sorted(run);

	buf_add_text(out, STARS "\nSuggested Bounds:\n");

	size_t start = out->length;

	for (size_t i = 0; i < run->count; i++) {
		for (size_t j = 0; j < sorted[i]->measurement_count; j++) {
			const struct measurement *measurement = &sorted[i]->measurements[j];

			for (size_t k = 0; k < measurement->finding_count; k++)
				if (measurement->findings[k].measured &&
				    !measurement->findings[k].implied &&
				    finding_has_bounds(&measurement->findings[k]) &&
				    !measurement->findings[k].against &&
				    isfinite(finding_figure(&measurement->findings[k]).value))
					add_proposal(out, sorted[i], measurement,
						     &measurement->findings[k]);
		}
	}
	if (out->length == start)
		buf_add_text(
			out,
			"  none: nothing was measured. Give a step a loose EXPECT line first.\n");
	buf_add_char(out, '\n');
	free(sorted);
}
