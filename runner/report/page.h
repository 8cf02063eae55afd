/* The writers of the HTML page's data, which is JSON. Figures are worded by the console's
 * functions, so that the scripts only lay out and draw. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "console/summary.h"
#include "history/history.h"
#include "record/json_out.h"

/* The findings with samples on the whole page, which share its limit on plotted samples. */
struct plot_counts {
	size_t passed, others;
};

struct page {
	struct json_out out;
	const struct run_record *run;
	struct strictness strictness;
	struct summary_rows rows;
	struct history history;
	struct plot_counts plots;
};

void page_count_plots(struct plot_counts *counts, const struct result *result);
void page_put_test(struct page *page, const struct result *result);
/* A step's findings and a limited number of their samples. */
void page_put_step(struct json_out *out, const struct measurement *step, struct plot_counts counts);
/* A test's trends and a limited number of its past runs. The page has `track_count` tracks. */
void page_put_track(struct json_out *out, const struct track *track, size_t track_count);

/* Writes the text, unless it is empty, and empties the buffer. */
void page_put_text(struct json_out *out, const char *key, struct buf *text);
/* The same for a user's text, which may be NULL, on one line. */
void page_put_line(struct json_out *out, const char *key, const char *text);
void page_put_lines(struct json_out *out, const char *key, const struct strlist *lines);

#endif
