/* Verdicts on figures that are derived from others, and so have no samples. Pure. */
#ifndef JUDGE_FIGURE_H
#define JUDGE_FIGURE_H

#include "judge/finding.h"

/* Starts a finding with a code from the figure's interval. `baseline` matters for a relative line.
 * `remedy` is for an interval that straddles the bound. */
void figure_judge(struct finding *finding, const struct expectation *line, enum dimension dimension,
		  struct estimate figure, struct estimate baseline, const char *remedy);

/* Its interval holds whenever both of the others do. */
struct estimate figure_ratio(struct estimate figure, struct estimate baseline);

/* The exponent k of the least-squares fit of figure = c x size^k, and its range over the figures'
 * intervals. Sizes and figures are above 0, and the sizes are not all equal. */
struct estimate figure_growth(const double *sizes, const struct estimate *figures, size_t count);

#endif
