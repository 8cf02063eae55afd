/* A test's trends and a limited number of its past runs, for the page. */
#ifndef REPORT_PAGE_TRACK_H
#define REPORT_PAGE_TRACK_H

#include "history/track.h"
#include "record/json_out.h"

/* The page has `track_count` tracks. */
void page_put_track(struct json_out *out, const struct track *track, size_t track_count);

#endif
