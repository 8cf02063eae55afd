#include "judge/figure.h"

#include "base/digits.h"
#include "judge/question.h"

static double divide(double value, double by)
{
	return value == by ? 1 : value / by;
}

struct estimate figure_ratio(struct estimate figure, struct estimate baseline)
{
	double value = divide(figure.value, baseline.value);

	if (figure.value < 0 || baseline.value < 0)
		return (struct estimate){value, -INFINITY, INFINITY};
	return (struct estimate){value, divide(fmax(figure.low, 0), baseline.high),
				 divide(figure.high, fmax(baseline.low, 0))};
}

struct estimate figure_growth(const double *sizes, const struct estimate *figures, size_t count)
{
	struct estimate slope = {0};
	double centre = 0, squares = 0;

	for (size_t i = 0; i < count; i++)
		centre += log(sizes[i]) / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += pow(log(sizes[i]) - centre, 2);
	for (size_t i = 0; i < count; i++) {
		double weight = (log(sizes[i]) - centre) / squares;
		double low = weight * log(fmax(figures[i].low, 0)),
		       high = weight * log(figures[i].high);

		if (fabs(weight) < 1e-12)
			continue;
		slope.value += weight * log(figures[i].value);
		slope.low += fmin(low, high);
		slope.high += fmax(low, high);
	}
	return slope;
}

static enum code code_of(const struct expectation *line, struct estimate figure)
{
	bool low_inside = expectation_admits(line, figure.low);
	bool high_inside = expectation_admits(line, figure.high);

	if (!expectation_has_bounds(line) || (low_inside && high_inside))
		return CODE_PASS;
	if ((!low_inside && figure.low >= line->high) || (!high_inside && figure.high <= line->low))
		return CODE_FAIL;
	return CODE_INCONCLUSIVE;
}

void figure_judge(struct finding *finding, const struct expectation *line, enum dimension dimension,
		  struct estimate figure, struct estimate baseline, const char *remedy)
{
	struct estimate judged = line->relative ? figure_ratio(figure, baseline) : figure;

	finding_start(finding, line, code_of(line, judged));
	finding->measured = true;
	finding->dimension = dimension;
	finding->raw = figure;
	finding->corrected = judged;
	if (line->relative) {
		finding->baseline = baseline.value;
		finding->ratio = judged;
	}
	if (finding->code == CODE_PASS)
		return;
	double bound = fabs(judged.value - line->low) < fabs(judged.value - line->high)
			       ? line->low
			       : line->high;

	finding->cause = xasprintf(
		"%s is %s%s, %s '%s'", line->left,
		digits_beside(judged.value, bound, line->relative ? DIMENSION_COUNT : dimension)
			.text,
		line->relative ? " x baseline" : "",
		finding->code == CODE_FAIL ? "which breaks" : "with an interval too wide to judge",
		line->text);
	finding->remedy = finding->code == CODE_FAIL ? NULL : xstrdup(remedy);
}
