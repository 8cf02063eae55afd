/* A result as bytes between two processes of one binary: each field in turn, in native form. */
#include "record/fields.h"

#include <string.h>

#define NO_TEXT SIZE_MAX

static size_t scalar_size(enum field_kind kind)
{
	switch (kind) {
	case FIELD_BOOL:
		return sizeof(bool);
	case FIELD_SIZE:
		return sizeof(size_t);
	case FIELD_REAL:
		return sizeof(double);
	default:
		return sizeof(unsigned);
	}
}

struct encoder {
	struct buf *out;
	size_t check_count;
};

static void put_size(struct buf *out, size_t size)
{
	buf_add(out, &size, sizeof(size));
}

static void put_text(struct buf *out, const char *text)
{
	put_size(out, text ? strlen(text) : NO_TEXT);
	if (text)
		buf_add_text(out, text);
}

static void put_record(struct encoder *to, const struct shape *shape, const void *record);

static void put_field(struct encoder *to, const struct field *field, const void *record)
{
	const void *member = &MEMBER(char, record, field);

	if (field->kind == FIELD_TEXT) {
		put_text(to->out, MEMBER(char *, record, field));
	} else if (field->kind == FIELD_TEXTS) {
		const struct strlist *list = member;

		put_size(to->out, list->count);
		for (size_t i = 0; i < list->count; i++)
			put_text(to->out, list->items[i]);
		if (field->counts_checks)
			to->check_count = list->count;
	} else if (field->kind == FIELD_OBJECT) {
		put_record(to, field->shape, member);
	} else if (field->kind == FIELD_ARRAY) {
		put_size(to->out, MEMBER_COUNT(record, field));
		for (size_t i = 0; i < MEMBER_COUNT(record, field); i++)
			put_record(to, field->shape, field_item(field, record, i));
	} else if (field->kind == FIELD_CHECKS) {
		const double *checks = MEMBER(double *, record, field);

		buf_add_char(to->out, checks != NULL);
		if (checks)
			buf_add(to->out, checks, to->check_count * sizeof(double));
	} else {
		buf_add(to->out, member, scalar_size(field->kind));
	}
}

static void put_record(struct encoder *to, const struct shape *shape, const void *record)
{
	for (size_t i = 0; i < shape->count; i++)
		put_field(to, &shape->fields[i], record);
}

void result_encode(const struct result *result, struct buf *out)
{
	put_record(&(struct encoder){.out = out}, &result_shape, result);
}

/* Once the bytes run out it yields zeroes, so that the record stays fit to be cleared. */
struct decoder {
	const char *at;
	size_t left, check_count;
	bool broken;
};

static void take(struct decoder *from, void *out, size_t size)
{
	from->broken |= size > from->left;
	if (from->broken)
		return;
	memcpy(out, from->at, size);
	from->at += size;
	from->left -= size;
}

/* Each item takes a byte at least. */
static size_t take_count(struct decoder *from)
{
	size_t count = 0;

	take(from, &count, sizeof(count));
	from->broken |= count != NO_TEXT && count > from->left;
	return from->broken ? NO_TEXT : count;
}

static char *take_text(struct decoder *from)
{
	size_t length = take_count(from);

	if (length == NO_TEXT)
		return NULL;
	char *text = xcalloc(length + 1, 1);

	take(from, text, length);
	return text;
}

static void take_record(struct decoder *from, const struct shape *shape, void *record);

static void take_list(struct decoder *from, const struct field *field, void *record)
{
	size_t count = take_count(from);

	if (field->counts_checks)
		from->check_count = count;
	if (count == 0 || count == NO_TEXT)
		return;
	if (field->kind == FIELD_TEXTS) {
		for (char *text; count-- && (text = take_text(from));)
			strlist_adopt(&MEMBER(struct strlist, record, field), text);
		return;
	}
	MEMBER(char *, record, field) = xcalloc(count, field->shape->size);
	MEMBER_COUNT(record, field) = count;
	for (size_t i = 0; i < count; i++)
		take_record(from, field->shape, field_item(field, record, i));
}

static void take_field(struct decoder *from, const struct field *field, void *record)
{
	if (field->kind == FIELD_TEXT) {
		MEMBER(char *, record, field) = take_text(from);
	} else if (field->kind == FIELD_TEXTS || field->kind == FIELD_ARRAY) {
		take_list(from, field, record);
	} else if (field->kind == FIELD_OBJECT) {
		take_record(from, field->shape, &MEMBER(char, record, field));
	} else if (field->kind == FIELD_CHECKS) {
		char present = 0;

		take(from, &present, 1);
		if (!present)
			return;
		MEMBER(double *, record, field) = xcalloc(from->check_count, sizeof(double));
		take(from, MEMBER(double *, record, field), from->check_count * sizeof(double));
	} else {
		take(from, &MEMBER(char, record, field), scalar_size(field->kind));
	}
}

static void take_record(struct decoder *from, const struct shape *shape, void *record)
{
	for (size_t i = 0; i < shape->count; i++)
		take_field(from, &shape->fields[i], record);
}

int result_decode(struct result *result, const char *bytes, size_t length, struct error *err)
{
	struct decoder from = {.at = bytes, .left = length};

	*result = (struct result){0};
	take_record(&from, &result_shape, result);
	if (!from.broken && !from.left)
		return 0;
	result_clear(result);
	return error_set(err, "a worker sent an incomplete result");
}
