#include "base/table.h"

#include "base/mem.h"

#include <stdlib.h>
#include <string.h>

/* Where the name is or belongs. */
static size_t position_of(const struct table *table, const char *name)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(table->rows[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void *table_get(const struct table *table, const char *name)
{
	size_t at = position_of(table, name);

	return at < table->count && !strcmp(table->rows[at].name, name) ? table->rows[at].value
									: NULL;
}

void table_put(struct table *table, const char *name, void *value)
{
	size_t at = position_of(table, name);

	table->rows = array_grow(table->rows, table->count, sizeof(*table->rows));
	memmove(table->rows + at + 1, table->rows + at,
		(table->count++ - at) * sizeof(*table->rows));
	table->rows[at] = (struct table_row){xstrdup(name), value};
}

void table_clear(struct table *table, void (*release)(void *value))
{
	for (size_t i = 0; i < table->count; i++) {
		release(table->rows[i].value);
		free(table->rows[i].name);
	}
	free(table->rows);
	*table = (struct table){0};
}
