/* The figures of `lull measure`, as tables. */
#ifndef CONSOLE_RANKING_H
#define CONSOLE_RANKING_H

#include "record/result.h"

/* Every figure of one measurement, or a row for each of several. At each point of a scan, the
 * commands are ranked by their ratio to the first command, which is their baseline. */
void ranking_add(struct buf *out, const struct result *result);

#endif
