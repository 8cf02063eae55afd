/* Rows of text in aligned columns. */
#ifndef CONSOLE_COLUMNS_H
#define CONSOLE_COLUMNS_H

#include "base/buf.h"
#include "base/strlist.h"

/* `cells` go row by row. `sides` has an 'l' or an 'r' for each column: the side it is aligned to.
 */
void columns_add(struct buf *out, const struct strlist *cells, const char *sides);

#endif
