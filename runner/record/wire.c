/* A result as bytes between two processes of one binary: the struct as it lies in memory, and then
 * what each of its fields owns. A pointer that arrives tells only whether it was NULL. */
#include "record/fields.h"

#include <string.h>

struct encoder {
	struct buf *out;
	size_t check_count;
};

static void put_text(struct buf *out, const char *text)
{
	buf_add(out, text, strlen(text) + 1);
}

static void put_owned(struct encoder *to, const struct shape *shape, const void *record)
{
	for (const struct field *field = shape->fields; field < shape->fields + shape->count;
	     field++) {
		if (field->kind == FIELD_TEXT && MEMBER(char *, record, field)) {
			put_text(to->out, MEMBER(char *, record, field));
		} else if (field->kind == FIELD_TEXTS) {
			const struct strlist *list = &MEMBER(struct strlist, record, field);

			for (size_t i = 0; i < list->count; i++)
				put_text(to->out, list->items[i]);
			if (field->counts_checks)
				to->check_count = list->count;
		} else if (field->kind == FIELD_OBJECT) {
			put_owned(to, field->shape, &MEMBER(char, record, field));
		} else if (field->kind == FIELD_ARRAY) {
			size_t count = MEMBER_COUNT(record, field);

			buf_add(to->out, MEMBER(char *, record, field), count * field->shape->size);
			for (size_t i = 0; i < count; i++)
				put_owned(to, field->shape, field_item(field, record, i));
		} else if (field->kind == FIELD_CHECKS && MEMBER(double *, record, field)) {
			buf_add(to->out, MEMBER(double *, record, field),
				to->check_count * sizeof(double));
		}
	}
}

void result_encode(const struct result *result, struct buf *out)
{
	buf_add(out, result, sizeof(*result));
	put_owned(&(struct encoder){.out = out}, &result_shape, result);
}

struct decoder {
	const char *at;
	size_t left, check_count;
	bool broken; /* the bytes have run out */
};

/* A copy of the next `count` items. NULL for none, and once the bytes have run out. */
static void *take(struct decoder *from, size_t count, size_t size)
{
	from->broken |= count > from->left / size;
	if (from->broken || !count)
		return NULL;
	void *copy = memcpy(xcalloc(count, size), from->at, count * size);

	from->at += count * size;
	from->left -= count * size;
	return copy;
}

static char *take_text(struct decoder *from)
{
	return take(from, strnlen(from->at, from->left) + 1, 1);
}

static struct strlist take_texts(struct decoder *from, size_t count)
{
	struct strlist list = {0};

	for (char *text; list.count < count && (text = take_text(from));)
		strlist_adopt(&list, text);
	return list;
}

/* Replaces all of the sender's pointers, even once the bytes have run out, so that the record is
 * fit to be cleared. */
static void take_owned(struct decoder *from, const struct shape *shape, void *record)
{
	for (const struct field *field = shape->fields; field < shape->fields + shape->count;
	     field++) {
		if (field->kind == FIELD_TEXT && MEMBER(char *, record, field)) {
			MEMBER(char *, record, field) = take_text(from);
		} else if (field->kind == FIELD_TEXTS) {
			struct strlist *list = &MEMBER(struct strlist, record, field);

			*list = take_texts(from, list->count);
			if (field->counts_checks)
				from->check_count = list->count;
		} else if (field->kind == FIELD_OBJECT) {
			take_owned(from, field->shape, &MEMBER(char, record, field));
		} else if (field->kind == FIELD_ARRAY) {
			size_t *count = &MEMBER_COUNT(record, field);

			MEMBER(char *, record, field) = take(from, *count, field->shape->size);
			if (from->broken)
				*count = 0;
			for (size_t i = 0; i < *count; i++)
				take_owned(from, field->shape, field_item(field, record, i));
		} else if (field->kind == FIELD_CHECKS && MEMBER(double *, record, field)) {
			MEMBER(double *, record, field) =
				take(from, from->check_count, sizeof(double));
		}
	}
}

int result_decode(struct result *result, const char *bytes, size_t length, struct error *err)
{
	*result = (struct result){0};
	if (length >= sizeof(*result)) {
		struct decoder from = {.at = bytes + sizeof(*result),
				       .left = length - sizeof(*result)};

		memcpy(result, bytes, sizeof(*result));
		take_owned(&from, &result_shape, result);
		if (!from.broken && !from.left)
			return 0;
	}
	result_clear(result);
	return error_set(err, "a worker sent an incomplete result");
}
