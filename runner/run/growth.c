#include "run/growth.h"

#include "judge/figure.h"
#include "script/expectation.h"

#include <stdlib.h>
#include <string.h>

/* The finding that gives a growth line's figure at its point, or NULL. */
static const struct finding *find_figure(const struct result *result, size_t from,
					 const struct step *step, size_t index)
{
	struct expectation figure = expectation_figure_of(&step->growths[index]);
	const struct finding *found = NULL;

	for (size_t i = from; i < result->measurement_count && !found; i++) {
		const struct measurement *measurement = &result->measurements[i];

		for (size_t j = 0; strcmp(measurement->label, step->label) == 0 &&
				   j < measurement->finding_count && !found;
		     j++)
			if (strcmp(measurement->findings[j].left, figure.left) == 0)
				found = &measurement->findings[j];
	}
	expectation_clear(&figure);
	return found;
}

static void judge_line(const struct result *result, size_t from, const struct action *points,
		       size_t count, size_t index, struct finding *out)
{
	const struct expectation *line = &points->step->growths[index];
	struct estimate *figures = xcalloc(count, sizeof(*figures));
	double *sizes = xcalloc(count, sizeof(double));
	size_t usable = 0;

	for (; usable < count; usable++) {
		const struct step *step = points[usable].step;
		const struct finding *finding = find_figure(result, from, step, index);
		struct quantity size;

		if (!finding || !finding->measured ||
		    quantity_parse(step->point, &size, &(struct error){0}) < 0)
			break;
		sizes[usable] = size.value;
		figures[usable] = finding->relative ? finding->raw : finding_figure(finding);
		if (!(figures[usable].value > 0))
			break;
	}
	if (usable == count) {
		figure_judge(out, line, DIMENSION_COUNT, figure_growth(sizes, figures, count),
			     (struct estimate){0},
			     "spread the sizes further apart, or raise REPEAT:");
	} else {
		finding_start(out, line, CODE_INCONCLUSIVE);
		out->cause =
			xasprintf("there is no figure above 0 at %s", points[usable].step->label);
	}
	free(figures);
	free(sizes);
}

void growth_judge(struct result *result, size_t from, const struct action *points, size_t count)
{
	const struct step *step = points->step;
	struct measurement measurement = {.line = step->line, .command = xstrdup(step->written)};

	for (size_t i = 0; i < step->growth_count; i++)
		judge_line(result, from, points, count, i,
			   APPEND(measurement.findings, measurement.finding_count));
	*APPEND(result->measurements, result->measurement_count) = measurement;
}
