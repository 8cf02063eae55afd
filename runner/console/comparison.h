/* The table of a comparison: old, new and change, the worst first. */
#ifndef CONSOLE_COMPARISON_H
#define CONSOLE_COMPARISON_H

#include "record/result.h"

/* The side that each column is aligned to: test, metric, old, new, change, interval, verdict. */
#define COMPARISON_SIDES "llrrlll"

/* The headings and at most `limit` rows, cell by cell; empty without any row. Sets *left_out. */
struct strlist comparison_cells(const struct run_record *run, size_t limit, size_t *left_out);

/* What is compared with what, in a sentence or two. The caller frees it. */
char *comparison_caption(const struct comparison *comparison);

/* Caption and table for the console, unless the run is no comparison. */
void comparison_add(struct buf *out, const struct run_record *run);

#endif
