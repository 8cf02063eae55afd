/* File times. The kernel stamps files with the real time, so the page keeps what the clock showed
 * when. Pure; it needs the page's lock. */
#ifndef CLOCK_STAMPS_H
#define CLOCK_STAMPS_H

#include "clock/page.h"

/* Notes the clock's time at a real time, if the two have moved apart or `always`. */
void stamps_note(struct clock_page *page, int64_t real_ns, int64_t now_ns, bool always);

/* Whether a point at or after this real time has been noted. The answer for it is then final. */
bool stamps_cover(const struct clock_page *page, int64_t real_ns);

/* What the clock showed at a real time. It never decreases with that. */
int64_t stamps_shown_ns(const struct clock_page *page, int64_t real_ns);

#endif
