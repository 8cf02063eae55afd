#include "record/shape.h"

#include "base/strlist.h"

#include <stdlib.h>
#include <string.h>

void shape_clear(const struct shape *shape, void *record)
{
	for (const struct field *field = shape->fields; field < shape->fields + shape->count;
	     field++) {
		switch (field->kind) {
		case FIELD_TEXT:
			free(MEMBER(char *, record, field));
			break;
		case FIELD_CHECKS:
			free(MEMBER(double *, record, field));
			break;
		case FIELD_TEXTS:
			strlist_clear(&MEMBER(struct strlist, record, field));
			break;
		case FIELD_OBJECT:
			shape_clear(field->shape, &MEMBER(char, record, field));
			break;
		case FIELD_ARRAY:
			for (size_t i = 0; i < MEMBER_COUNT(record, field); i++)
				shape_clear(field->shape, field_item(field, record, i));
			free(MEMBER(char *, record, field));
			break;
		default:
			break;
		}
	}
	memset(record, 0, shape->size);
}
