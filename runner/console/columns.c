#include "console/columns.h"

#include "record/legible.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	WIDEST_COLUMN = 72 /* a longer cell shifts only its own row */
};

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void columns_add(struct buf *out, const struct strlist *cells, const char *sides)
{
	size_t columns = strlen(sides);
	int *widths = xcalloc(columns, sizeof(int));
	struct buf scratch = {0};

	for (size_t i = 0; i < cells->count; i++) {
		int width = width_of(legible(&scratch, cells->items[i], CONTROLS_NONE));

		widths[i % columns] = MAX(widths[i % columns], MIN(width, WIDEST_COLUMN));
	}
	for (size_t i = 0; i < cells->count; i++) {
		const char *text = legible(&scratch, cells->items[i], CONTROLS_NONE);
		size_t column = i % columns;
		int padding = MAX(widths[column] - width_of(text), 0);
		int before = sides[column] == 'r' ? padding : 0;

		buf_printf(out, "%*s%s%*s", 2 + before, "", text, padding - before, "");
		if (column + 1 < columns)
			continue;
		while (out->length && out->data[out->length - 1] == ' ')
			buf_truncate(out, out->length - 1);
		buf_add_char(out, '\n');
	}
	buf_clear(&scratch);
	free(widths);
}
