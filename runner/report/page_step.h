/* A step's findings and a limited number of their samples, for the page. */
#ifndef REPORT_PAGE_STEP_H
#define REPORT_PAGE_STEP_H

#include "record/json_out.h"
#include "record/result.h"

/* The findings with samples on the whole page, which share its room for them. */
struct plot_counts {
	size_t passed, others;
};

void page_count_plots(struct plot_counts *counts, const struct result *result);
void page_put_step(struct json_out *out, const struct measurement *step, struct plot_counts counts);

#endif
