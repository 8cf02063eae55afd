/* Allocation that cannot fail: running out of memory aborts. */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *old, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(1) char *xasprintf(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *xvasprintf(const char *format, va_list args);

/* Makes room for one more element in an array that only this function has grown, and zeroes it.
 * The capacity is implied: the power of two at or above the count. */
NEVER_NULL void *array_grow(void *items, size_t count, size_t size);

/* Appends a zeroed element to `items`, counts it and yields its address. */
#define APPEND(items, count)                                                                       \
	((items) = array_grow((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])

#endif
