/* Pointers by name, in the order of the names. A zeroed struct is empty. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stddef.h>

struct table {
	struct table_row {
		char *name;
		void *value;
	} * rows;
	size_t count;
};

/* NULL when absent. */
void *table_get(const struct table *table, const char *name);
/* The name must be new, and is copied. */
void table_put(struct table *table, const char *name, void *value);
void table_clear(struct table *table, void (*release)(void *value));

#endif
