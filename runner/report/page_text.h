/* Texts in the page's data, which is JSON. Figures are worded by the console's functions, so that
 * the scripts only lay out and draw. */
#ifndef REPORT_PAGE_TEXT_H
#define REPORT_PAGE_TEXT_H

#include "base/strlist.h"
#include "record/json_out.h"

/* Writes the text, unless it is empty, and empties the buffer. */
void page_put_text(struct json_out *out, const char *key, struct buf *text);
/* The same for a user's text, which may be NULL, on one line. */
void page_put_line(struct json_out *out, const char *key, const char *text);
void page_put_lines(struct json_out *out, const char *key, const struct strlist *lines);

#endif
