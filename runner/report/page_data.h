/* What the page shows, as JSON. Figures are worded here, by the console's functions, so that the
 * scripts only lay out and draw. A page holds a limited number of samples and past runs. */
#ifndef REPORT_PAGE_DATA_H
#define REPORT_PAGE_DATA_H

#include "history/track.h"
#include "record/json_out.h"

/* Writes the text, unless it is empty, and empties the buffer. */
void page_put_text(struct json_out *out, const char *key, struct buf *text);
/* The same for a user's text, which may be NULL, on one line. */
void page_put_line(struct json_out *out, const char *key, const char *text);
void page_put_lines(struct json_out *out, const char *key, const struct strlist *lines);

/* The findings with samples on the whole page, which share its room for them. */
struct plot_counts {
	size_t passed, others;
};

void page_count_plots(struct plot_counts *counts, const struct result *result);
void page_put_step(struct json_out *out, const struct measurement *step, struct plot_counts counts);

/* The page has `track_count` tracks. */
void page_put_track(struct json_out *out, const struct track *track, size_t track_count);

#endif
