/* Describes a plain struct field by field, so that one table says how it is freed, sent between
 * processes, written as JSON and read back. */
#ifndef RECORD_SHAPE_H
#define RECORD_SHAPE_H

#include <stdbool.h>
#include <stddef.h>

enum field_kind {
	FIELD_BOOL,
	FIELD_UNSIGNED, /* unsigned or uint32_t */
	FIELD_SIZE,
	FIELD_REAL, /* a double; `absent` stands for JSON's null */
	FIELD_ENUM, /* stored by name */
	FIELD_TEXT, /* an owned string, or NULL */
	FIELD_TEXTS,
	FIELD_OBJECT, /* an embedded struct of `shape` */
	FIELD_ARRAY,  /* owned structs of `shape`, counted by the size_t at `count_offset` */
	FIELD_CHECKS, /* NULL, or one owned double for each VALIDATE line of the enclosing step */
};

struct field {
	const char *key;
	enum field_kind kind;
	size_t offset, count_offset;
	const struct shape *shape;
	double absent;
	const char *(*name_of)(unsigned value); /* NULL past the last value */
	bool required;                          /* a file that lacks it is refused */
	bool optional; /* an object that is not written while its first member, a count, is 0 */
	bool counts_checks; /* the list of VALIDATE lines; it comes before any FIELD_CHECKS */
};

struct shape {
	size_t size;
	const struct field *fields;
	size_t count; /* at most 64 */
};

/* The rows of a table. They describe the struct that the macro RECORD names at that point, and
 * each takes its JSON key from the member. */
#define FIELD(member, field_kind, ...)                                                             \
	{                                                                                          \
		.key = #member, .kind = FIELD_##field_kind, .offset = offsetof(RECORD, member),    \
		__VA_ARGS__                                                                        \
	}
#define ARRAY_FIELD(member, counter, item_shape)                                                   \
	FIELD(member, ARRAY, .count_offset = offsetof(RECORD, counter), .shape = &(item_shape))
#define SHAPE(table)                                                                               \
	{                                                                                          \
		sizeof(RECORD), (table), sizeof(table) / sizeof((table)[0])                        \
	}

/* The member of `record` that a field describes, and an array's count, as lvalues. */
#define MEMBER(type, record, field) (*(type *)((char *)(record) + (field)->offset))
#define MEMBER_COUNT(record, field) (*(size_t *)((char *)(record) + (field)->count_offset))

static inline void *field_item(const struct field *field, const void *record, size_t index)
{
	return MEMBER(char *, record, field) + index * field->shape->size;
}

/* Frees what the record owns and zeroes it. */
void shape_clear(const struct shape *shape, void *record);

#endif
